//! Which words of a command line say what is to be run, as far as well-known programs go.

/// Programs whose first operand, or standard input, is code.
const INTERPRETERS: [&str; 17] = [
    "sh", "bash", "dash", "zsh", "ksh", "fish", "pwsh", "python", "node", "deno", "ruby", "perl",
    "php", "lua", "awk", "sed", "npx",
];
/// Programs that run their operands as a command.
const LAUNCHERS: [&str; 11] = [
    "env", "sudo", "doas", "xargs", "nohup", "nice", "timeout", "time", "setsid", "command", "exec",
];
/// Programs that hand all their operands to a shell.
const FORWARDERS: [&str; 4] = ["ssh", "su", "watch", "eval"];

#[derive(Debug, Default)]
pub(super) struct Executed {
    /// Indices of words.
    pub words: Vec<usize>,
    pub stdin: bool,
}

/// The program's name, without its folder and version.
fn program_name(word: &str) -> &str {
    let file = word.rsplit('/').next().unwrap_or_default();
    file.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.')
}

pub(super) fn code_among(words: &[&str]) -> Executed {
    let mut code =
        Executed { words: Vec::from_iter((!words.is_empty()).then_some(0)), stdin: false };
    // Each launcher has its own options, so an interpreter is looked for anywhere.
    let runner = words.iter().position(|word| {
        INTERPRETERS.contains(&program_name(word)) || FORWARDERS.contains(&program_name(word))
    });
    if words.first().is_some_and(|word| LAUNCHERS.contains(&program_name(word))) {
        let is_own = |at: &usize| {
            let after_option = words[at - 1].starts_with('-') && words[at - 1] != "--";
            after_option
                || words[*at].contains('=')
                || words[*at].starts_with(|c: char| c == '-' || c.is_ascii_digit())
                || LAUNCHERS.contains(&program_name(words[*at]))
        };
        let program = (1..words.len()).find(|at| !is_own(at)).unwrap_or(words.len());
        code.words.extend((1..words.len().min(program + 1)).filter(|at| !words[*at].contains('=')));
    }
    let Some(runner) = runner else { return code };
    let operands = runner + 1..words.len();
    if FORWARDERS.contains(&program_name(words[runner])) {
        code.words.extend(operands);
        return Executed { stdin: true, ..code };
    }
    let flag_ends_in = |at: usize, letters: &[char]| {
        words[at].starts_with(['-', '+'])
            && !words[at].starts_with("--")
            && words[at].ends_with(letters)
    };
    let is_option = |at: &usize| {
        words[*at].starts_with(['-', '+'])
            || flag_ends_in(at - 1, &['o', 'O'])
            || matches!(words[*at], "eval" | "run")
    };
    let script = operands.clone().find(|at| !is_option(at));
    code.words.extend(runner + 1..script.map_or(words.len(), |at| at + 1));
    code.words.extend(operands.filter(|at| {
        flag_ends_in(at - 1, &['c', 'e']) || matches!(words[at - 1], "--eval" | "--command")
    }));
    Executed { stdin: script.is_none(), ..code }
}

/// The words of a shell script that are run, and whether its standard input is.
pub(super) fn code_in_script(script: &str) -> (Vec<String>, bool) {
    let (mut run, mut stdin) = (Vec::new(), false);
    for command in script.split([';', '&', '|', '(', '`', '\n']) {
        let words = shlex::split(command)
            .unwrap_or_else(|| command.split_whitespace().map(str::to_owned).collect());
        let is_preamble = |word: &&str| {
            word.contains('=')
                || matches!(*word, "if" | "then" | "else" | "do" | "while" | "until" | "!" | "{")
        };
        let words: Vec<&str> = words.iter().map(String::as_str).skip_while(is_preamble).collect();
        let code = code_among(&words);
        run.extend(code.words.into_iter().map(|at| words[at].to_owned()));
        stdin |= code.stdin;
    }
    (run, stdin)
}
