//! What every confined step may write, and what none may touch.

use std::path::PathBuf;
use std::sync::LazyLock;
use std::{env, fs};

use super::{Rules, real};

/// The logins of the forges whose issues `wf` reads.
pub(crate) const TRACKER_VARIABLES: [&str; 6] = [
    "GH_TOKEN",
    "GITHUB_TOKEN",
    "GH_ENTERPRISE_TOKEN",
    "GITHUB_ENTERPRISE_TOKEN",
    "GITEA_TOKEN",
    "FORGEJO_TOKEN",
];

/// Withheld from confined steps along with those, unless `pass-env` names them.
pub(crate) const LOGIN_VARIABLES: [&str; 9] = [
    "GITLAB_TOKEN",
    "GL_TOKEN",
    "CI_JOB_TOKEN",
    "BITBUCKET_TOKEN",
    "SSH_AUTH_SOCK",
    "SSH_ASKPASS",
    "GIT_ASKPASS",
    "VSCODE_GIT_IPC_HANDLE",
    "DBUS_SESSION_BUS_ADDRESS",
];

const DEVICES: [&str; 9] =
    ["null", "zero", "full", "random", "urandom", "tty", "ptmx", "pts", "shm"];

/// The folder that `variable` names, or else `usual`.
pub(crate) fn named_or(variable: &str, usual: PathBuf) -> PathBuf {
    env::var_os(variable).map(PathBuf::from).filter(|path| path.is_absolute()).unwrap_or(usual)
}

/// The folder that `variable` names, or else `path` in the home folder.
pub(crate) fn home_or(variable: &str, path: &str) -> PathBuf {
    named_or(variable, home().join(path))
}

fn home() -> PathBuf {
    env::home_dir().filter(|home| home.is_absolute()).unwrap_or_else(|| "/nonexistent".into())
}

pub(crate) fn config_home() -> PathBuf {
    home_or("XDG_CONFIG_HOME", ".config")
}

fn cache_home() -> PathBuf {
    home_or("XDG_CACHE_HOME", if cfg!(target_os = "macos") { "Library/Caches" } else { ".cache" })
}

fn data_home() -> PathBuf {
    home_or("XDG_DATA_HOME", ".local/share")
}

/// Where workspaces are. No step reads anything there but its own.
pub(crate) fn state_folder() -> PathBuf {
    real(&home_or("XDG_STATE_HOME", ".local/state").join("wf"))
}

impl Rules {
    /// The rules that hold for every step.
    pub fn usual() -> Rules {
        static USUAL: LazyLock<Rules> = LazyLock::new(Rules::find_usual);
        USUAL.clone()
    }

    fn find_usual() -> Rules {
        let devices = DEVICES.iter().map(|name| PathBuf::from("/dev").join(name));
        let resolved = |paths: Vec<PathBuf>| paths.iter().map(|path| real(path)).collect();
        Rules {
            unreadable: resolved([logins(), vec![state_folder()]].concat()),
            writable: resolved(devices.chain(package_caches()).collect()),
            unwritable: resolved(settings()),
            ..Rules::default()
        }
    }
}

fn logins() -> Vec<PathBuf> {
    let in_home = [".ssh", ".git-credentials", ".git-credential-cache", ".netrc", ".pypirc"];
    let clouds =
        [".aws", ".kube", ".oci", ".docker/config.json", ".terraform.d/credentials.tfrc.json"];
    let in_config = ["git/credentials", "hub", "glab-cli", "tea", "doctl"];
    let named = [
        named_or("GH_CONFIG_DIR", config_home().join("gh")),
        named_or("CLOUDSDK_CONFIG", config_home().join("gcloud")),
        home_or("AZURE_CONFIG_DIR", ".azure"),
        home_or("AWS_SHARED_CREDENTIALS_FILE", ".aws"),
        home_or("GNUPGHOME", ".gnupg"),
        home_or("PASSWORD_STORE_DIR", ".password-store"),
        cache_home().join("git/credential"),
        data_home().join("keyrings"),
        data_home().join("forgejo-cli"),
    ];
    let mut paths = Vec::from(named);
    paths.extend(in_home.iter().chain(&clouds).map(|path| home().join(path)));
    paths.extend(in_config.map(|path| config_home().join(path)));
    paths
}

/// What stays closed even where `may-write` names a folder above it.
fn settings() -> Vec<PathBuf> {
    vec![
        home_or("GIT_CONFIG_GLOBAL", ".gitconfig"),
        config_home().join("git"),
        home_or("CLAUDE_CONFIG_DIR", ".claude"),
        home().join(".claude.json"),
        home_or("CODEX_HOME", ".codex"),
        home_or("GEMINI_CLI_HOME", "").join(".gemini"),
        config_home().join("opencode"),
        home().join(".opencode"),
    ]
}

/// Only what exists can be allowed, so the cache of each program on `PATH` is made if it is missing.
fn package_caches() -> Vec<PathBuf> {
    let cache = |variable, name| named_or(variable, cache_home().join(name));
    let (cargo, gradle) = (home_or("CARGO_HOME", ".cargo"), home_or("GRADLE_USER_HOME", ".gradle"));
    let caches = [
        ("cargo", cargo.join("registry")),
        ("cargo", cargo.join("git")),
        ("", cargo.join(".package-cache")),
        ("", cargo.join(".package-cache-mutate")),
        ("npm", home_or("npm_config_cache", ".npm")),
        ("npm", cache_home().join("node-gyp")),
        ("corepack", cache("COREPACK_HOME", "node/corepack")),
        ("yarn", cache("YARN_CACHE_FOLDER", "yarn")),
        ("yarn", home().join(".yarn/berry")),
        ("pnpm", cache_home().join("pnpm")),
        ("pnpm", named_or("PNPM_HOME", data_home().join("pnpm")).join("store")),
        ("bun", home().join(".bun/install/cache")),
        ("deno", cache("DENO_DIR", "deno")),
        ("pip3", cache("PIP_CACHE_DIR", "pip")),
        ("uv", home_or("UV_CACHE_DIR", ".cache/uv")),
        ("poetry", cache("POETRY_CACHE_DIR", "pypoetry")),
        ("pre-commit", home_or("PRE_COMMIT_HOME", ".cache/pre-commit")),
        ("go", cache("GOCACHE", "go-build")),
        ("go", named_or("GOMODCACHE", home_or("GOPATH", "go").join("pkg"))),
        ("mvn", home().join(".m2/repository")),
        ("", home().join(".m2/wrapper")),
        ("dotnet", home_or("NUGET_PACKAGES", ".nuget/packages")),
        ("composer", cache("COMPOSER_CACHE_DIR", "composer")),
        ("ccache", cache("CCACHE_DIR", "ccache")),
        ("sccache", cache("SCCACHE_DIR", "sccache")),
        ("zig", cache("ZIG_GLOBAL_CACHE_DIR", "zig")),
    ];
    let gradle = ["caches", "wrapper", "daemon", "native", "notifications", ".tmp"]
        .map(|name| ("", gradle.join(name)));
    let path = env::var_os("PATH").unwrap_or_default();
    let is_installed = |program| env::split_paths(&path).any(|it| it.join(program).is_file());
    let is_there = |(program, cache): &(&'static str, PathBuf)| {
        cache.exists() || is_installed(*program) && fs::create_dir_all(cache).is_ok()
    };
    caches.into_iter().chain(gradle).filter(is_there).map(|(_, cache)| cache).collect()
}
