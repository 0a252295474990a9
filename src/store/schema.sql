-- The values that a run has one of, as JSON: setup, files, machine, standing, updated, cancel.
CREATE TABLE run (key TEXT PRIMARY KEY, value TEXT NOT NULL);

-- A task is recorded before it starts. Its memo is what makes it safe to repeat after a crash.
CREATE TABLE tasks (
    id INTEGER PRIMARY KEY,
    step TEXT NOT NULL,
    state TEXT NOT NULL,
    item TEXT,
    started TEXT NOT NULL,
    ended TEXT,
    usage TEXT,
    memo TEXT,
    task TEXT NOT NULL,
    reply TEXT
);
CREATE INDEX unfinished_tasks ON tasks (id) WHERE ended IS NULL;

CREATE TABLE events (seq INTEGER PRIMARY KEY, time TEXT NOT NULL, event TEXT NOT NULL);

CREATE TABLE brief (field TEXT PRIMARY KEY, text TEXT NOT NULL);
