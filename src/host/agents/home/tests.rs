use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;

use tempfile::TempDir;

use super::Home;
use super::folder::OpenFolder;

const OLD: &str = r#"{"a": {"refresh": "old"}}"#;
const NEW: &str = r#"{"a": {"refresh": "new"}}"#;

struct Lent {
    home: Home,
    user_path: PathBuf,
    copy: PathBuf,
    _dir: TempDir,
}

impl Lent {
    fn new() -> Lent {
        let dir = tempfile::tempdir().unwrap();
        let (user_path, mut home) = (dir.path().join("auth.json"), Home::new(dir.path()).unwrap());
        fs::write(&user_path, OLD).unwrap();
        home.share_login("", &user_path).unwrap();
        Lent { copy: home.path("auth.json"), home, user_path, _dir: dir }
    }

    /// The person's file and the copy.
    fn shared(&mut self) -> [String; 2] {
        self.home.logins[0].share();
        [&self.user_path, &self.copy].map(|path| fs::read_to_string(path).unwrap())
    }
}

#[test]
fn a_renewal_reaches_the_persons_file_however_it_is_written() {
    let mut lent = Lent::new();
    fs::write(&lent.copy, NEW).unwrap();
    assert_eq!(lent.shared(), [NEW, NEW]);

    fs::write(lent.home.path("aside"), OLD).unwrap();
    fs::rename(lent.home.path("aside"), &lent.copy).unwrap();
    drop(lent.home);
    assert_eq!(fs::read_to_string(&lent.user_path).unwrap(), OLD);
    assert_eq!(lent.user_path.metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn a_renewal_elsewhere_reaches_the_copy_and_outranks_it() {
    let mut lent = Lent::new();
    fs::write(&lent.copy, r#"{"a": {"refresh": "late"}}"#).unwrap();
    fs::write(&lent.user_path, NEW).unwrap();
    assert_eq!(lent.shared(), [NEW, NEW]);
}

#[test]
fn what_is_no_renewal_stays_in_the_copy() {
    let source = r#"{"a": {"refresh": "new"}, "https://x.invalid": {"type": "wellknown"}}"#;
    for text in [&NEW[..10], "{}", r#"{"a": {"refresh": ""}}"#, source] {
        let mut lent = Lent::new();
        fs::write(&lent.copy, text).unwrap();
        assert_eq!(lent.shared(), [OLD, text]);
    }
}

#[test]
fn a_logout_is_not_undone() {
    let lent = Lent::new();
    fs::remove_file(&lent.user_path).unwrap();
    fs::write(&lent.copy, NEW).unwrap();
    drop(lent.home);
    assert!(!lent.user_path.exists());
}

#[test]
fn no_link_is_followed_out_of_a_home_and_no_memory_is_kept() {
    let mut lent = Lent::new();
    let other = lent.user_path.with_file_name("other.json");
    fs::write(&other, NEW).unwrap();
    fs::remove_file(&lent.copy).unwrap();
    symlink(&other, &lent.copy).unwrap();
    assert_eq!(lent.shared()[0], OLD);

    lent.home.write("a/talk", "").unwrap();
    lent.home.write("a/memory/MEMORY.md", "").unwrap();
    let kept = lent.user_path.with_file_name("kept");
    OpenFolder::open(&lent.home.path("")).unwrap().copy_to(&kept).unwrap();
    let found = ["a/talk", "a/memory", "auth.json"].map(|name| kept.join(name).exists());
    assert_eq!(found, [true, false, false]);
}

#[test]
fn all_is_linked_but_what_the_program_writes() {
    let dir = tempfile::tempdir().unwrap();
    let (user_path, home) = (dir.path().join("users"), Home::new(dir.path()).unwrap());
    let names = ["settings", "bin/rg", "skills/mine", "skills/.system", "state.db"];
    for name in names {
        fs::create_dir_all(user_path.join(name).parent().unwrap()).unwrap();
        fs::write(user_path.join(name), "mine").unwrap();
    }
    home.link("", &user_path, &["*.db", "bin/", "skills/.system"]).unwrap();
    assert_eq!(names.map(|name| home.path(name).is_symlink()), [true, true, true, false, false]);

    home.write("settings", "other").unwrap();
    assert_eq!(fs::read_to_string(user_path.join("settings")).unwrap(), "mine");
}

#[test]
fn a_conversation_that_the_program_cannot_take_up_is_not_offered_again() {
    use crate::host::agents::claude::CLAUDE;
    use crate::host::agents::{Answer, Ending, Request};

    let kept = tempfile::tempdir().unwrap();
    let continues = |resumable| {
        let dir = tempfile::tempdir().unwrap();
        let conversations = kept.path().into();
        let request = Request { continues: true, conversations, ..Request::sample(dir.path()) };
        let home = super::Home::for_call(&CLAUDE, &request, |_| Ok(()), "talks").unwrap();
        let continues = home.continues;
        home.close(&request, Answer { resumable, ..Ending::Failed(String::new()).into() });
        continues
    };
    assert_eq!([true, false, true].map(continues), [false, true, false]);
}
