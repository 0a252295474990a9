-- The values that a run has one of, as JSON: setup, files, machine, standing, updated, cancel,
-- spending, worked, holds, kept, awaits, heard, receipts, lost_calls, unsaved.
CREATE TABLE run (key TEXT PRIMARY KEY, value TEXT NOT NULL);

-- A task is recorded before it starts. Its memo is what makes it safe to repeat after a crash.
CREATE TABLE tasks (
    id INTEGER PRIMARY KEY,
    step TEXT NOT NULL,
    state TEXT NOT NULL,
    item TEXT,
    started TEXT NOT NULL,
    ended TEXT,
    -- What the machine made of the reply. There is none if it tried again, or could not go on.
    outcome TEXT,
    -- For an agent step that is between two calls.
    pause TEXT,
    memo TEXT,
    task TEXT NOT NULL,
    reply TEXT,
    -- For an agent step or a question: what it may see, and what its words may give away.
    sight TEXT,
    -- For an agent step: what it shows to call a tool, and the newest comment that it was given.
    key TEXT,
    last_comment INTEGER
);
CREATE INDEX unfinished_tasks ON tasks (id) WHERE ended IS NULL;
CREATE UNIQUE INDEX task_keys ON tasks (key) WHERE key IS NOT NULL;
CREATE INDEX conversations ON tasks (reply ->> '$.agent.session.id') WHERE key IS NOT NULL;

-- The tasks whose replies have come since the machine was stored, in that order.
CREATE TABLE recent_replies (seq INTEGER PRIMARY KEY, task INTEGER NOT NULL);

-- Each start of an agent. One that met a usage limit or an outage is `put_off`, and its task goes on.
CREATE TABLE calls (
    id INTEGER PRIMARY KEY,
    task INTEGER NOT NULL,
    by_fallback INTEGER NOT NULL,
    put_off INTEGER NOT NULL DEFAULT 0,
    started TEXT NOT NULL,
    ended TEXT,
    session TEXT,
    usage TEXT
);
CREATE INDEX calls_by_task ON calls (task);
CREATE INDEX calls_by_session ON calls (session);

CREATE TABLE events (seq INTEGER PRIMARY KEY, time TEXT NOT NULL, event TEXT NOT NULL);

-- The person's words: the answer to the question `task`, or a follow-up message. One of those is
-- `pending`, then `heard` by a step inside an `each`, and `settled` when no more steps are to get it.
CREATE TABLE comments (id INTEGER PRIMARY KEY, text TEXT NOT NULL, task INTEGER, stage TEXT NOT NULL);

CREATE TABLE lessons (
    id INTEGER PRIMARY KEY,
    task INTEGER NOT NULL,
    text TEXT NOT NULL,
    UNIQUE (task, text)
);

CREATE TABLE brief (field TEXT PRIMARY KEY, text TEXT NOT NULL);

-- What a call of an agent changed and was not undone, as a diff for reading.
CREATE TABLE diffs (
    id INTEGER PRIMARY KEY,
    task INTEGER NOT NULL,
    call INTEGER NOT NULL UNIQUE,
    files INTEGER NOT NULL,
    patch TEXT NOT NULL
);
CREATE INDEX diffs_by_task ON diffs (task);

-- Each Markdown file that a step wrote, as the last such step left it.
CREATE TABLE reports (path TEXT PRIMARY KEY, task INTEGER NOT NULL, text TEXT NOT NULL);
