use std::os::unix::fs::MetadataExt;

use super::{Fixture, ODD_NAMES, all};

fn changed(f: &Fixture) -> Vec<String> {
    f.repo.diff("HEAD", &f.snapshot(), &all).unwrap().files
}

#[test]
fn index_bits_hide_nothing_and_the_index_is_untouched() {
    let f = Fixture::new(
        "git update-index --assume-unchanged src/a docs/d; git update-index --skip-worktree src/b
         echo 1 > src/a; echo 2 > src/b; rm docs/d; touch new .env; git init -q empty",
    );
    let index = f.sh("cksum .git/index");
    assert_eq!(changed(&f), ["docs/d", "new", "src/a", "src/b"]);
    assert_eq!(f.sh("cksum .git/index"), index);
}

#[test]
fn a_file_that_git_did_not_watch_is_read_even_if_its_size_and_time_are_the_same() {
    for bit in ["--assume-unchanged", "--skip-worktree"] {
        let f = Fixture::new(&format!(
            "touch -t 202001010000 src/a; git add src/a; git update-index {bit} src/a
             echo 1 > src/a; touch -t 202001010000 src/a"
        ));
        assert_eq!(changed(&f), ["src/a"], "{bit}");
    }
}

#[test]
fn sparse_checkouts_and_split_indexes_are_read_whole() {
    for setup in ["git sparse-checkout set --sparse-index src", "git update-index --split-index"] {
        let f = Fixture::new(setup);
        assert!(changed(&f).is_empty(), "{setup}");
        let script = "mkdir -p docs; echo x > docs/d; echo x > docs/new";
        assert_eq!(f.step(&[], script).out_of_scope, ["docs/d", "docs/new"], "{setup}");
        f.sh(script);
        assert_eq!(changed(&f), ["docs/d", "docs/new"], "{setup}");
    }
}

#[test]
fn a_kept_snapshot_survives_garbage_collection() {
    let f = Fixture::new("echo kept > new");
    let snapshot = f.snapshot();
    f.repo.keep("run", &snapshot).unwrap();
    f.sh("rm new; git gc -q --prune=now");
    assert_eq!(f.repo.read_at(&snapshot, "new").unwrap().unwrap(), b"kept\n");
}

#[test]
fn a_diff_shows_renames_modes_and_text_that_attributes_call_binary() {
    let f = Fixture::new(
        r"echo '* -diff' > .gitattributes; mv src/a src/c; chmod +x src/b; printf '\0' > blob
          printf new > README",
    );
    let wanted = |file: &str| !matches!(file, ".gitattributes");
    let diff = f.repo.diff("HEAD", &f.snapshot(), &wanted).unwrap();
    assert_eq!(diff.files, ["README", "blob", "src/a", "src/b", "src/c"]);
    assert_eq!(diff.added, ["blob", "src/c"]);
    assert_eq!(diff.deleted, ["src/a"]);
    for part in [
        "--- a/README\n+++ b/README\n@@ -1 +1 @@\n-r\n+new\n\\ No newline at end of file\ndiff",
        "Binary files /dev/null and b/blob differ\n",
        "old mode 100644\nnew mode 100755\n",
    ] {
        assert!(diff.patch.contains(part), "{}", diff.patch);
    }
}

#[test]
fn a_large_diff_is_a_short_list_that_still_tells_changes_apart() {
    let f = Fixture::new(r"echo new > README; printf '\0' > blob; rm src/a");
    let diff = |line: &str, count| {
        f.write("big", &line.repeat(count));
        f.repo.diff("HEAD", &f.snapshot(), &all).unwrap()
    };
    assert!(!diff("xx\n", 65_000).is_large);
    let large = diff("xx\n", 66_000);
    let list = "README | +1 -1\nbig | +66000 -0\nblob | binary\nsrc/a | +0 -1\n";
    assert!(large.is_large && large.patch.starts_with(list), "{}", large.patch);
    assert!(large.patch.ends_with("\nThe diff is too large to show.\n"));
    assert_eq!((large.files.len(), large.added.len(), large.deleted.len()), (4, 2, 1));
    assert_ne!(diff("yy\n", 66_000).patch, large.patch);

    (0..300).for_each(|number| f.write(&format!("many-{number}"), "x"));
    let many = diff("xx\n", 66_000);
    assert!(many.files.len() == 304 && many.patch.contains("\n…and 104 more files\n"));
}

#[test]
fn a_saved_patch_brings_back_the_exact_bytes() {
    let f = Fixture::new(
        r"git config diff.noprefix true; git config color.ui always; printf '\0\377' > blob
          printf 'a\r\n\351' > README; chmod +x src/b; rm src/a; ln -s b src/a",
    );
    ODD_NAMES.iter().for_each(|name| f.write(name, "x"));
    let before = f.contents();
    f.repo.save_patch("HEAD", &f.snapshot(), &all, &f.sibling("patch")).unwrap();
    f.sh("git reset -q --hard; git clean -qfd; git apply ../patch");
    assert_eq!(f.contents(), before);
}

#[test]
fn restore_undoes_only_wanted_files_and_is_safe_to_repeat() {
    let f = Fixture::new("echo changed > src/a; echo mine > README; mkdir src/n; touch src/n/x");
    let before = f.contents();
    let restore = || f.repo.restore("HEAD", &|file| file != "README", &f.sibling("patch")).unwrap();
    assert_eq!(restore(), ["src/a", "src/n/x"]);
    assert!(restore().is_empty());
    assert_eq!(changed(&f), ["README"]);
    assert!(!f.has("src/n"));
    f.sh("git apply ../patch");
    assert_eq!(f.contents(), before);
}

#[test]
fn restore_saves_a_file_that_has_become_ignored_and_keeps_an_earlier_patch() {
    let f = Fixture::new("echo one > notes; echo earlier > ../patch");
    let before = f.snapshot();
    f.sh("echo notes >> .gitignore; echo second > notes");
    f.repo.restore(&before, &|file| file == "notes", &f.sibling("patch")).unwrap();
    assert_eq!(f.read("notes"), "one\n");
    assert!(f.read("../patch").contains("+second"));
    assert_eq!(f.read("../patch.1"), "earlier\n");
}

#[test]
fn a_rewrite_of_the_same_size_lands_in_a_later_second_with_its_permissions() {
    let f = Fixture::new("echo z > src/a; chmod 600 src/a");
    let stat = || f.repo.root().join("src/a").metadata().unwrap();
    let before = stat().mtime();
    f.repo.restore("HEAD", &all, &f.sibling("patch")).unwrap();
    assert!(stat().mtime() > before);
    assert_eq!(stat().mode() & 0o777, 0o600);
}

#[test]
fn restored_files_pass_through_the_attributes() {
    let f = Fixture::new(
        r"echo '*.bat text eol=crlf' > .gitattributes; printf 'a\r\n' > x.bat; git add .
          git commit -qm more; rm x.bat .gitattributes",
    );
    f.repo.restore("HEAD", &all, &f.sibling("patch")).unwrap();
    assert_eq!(f.read("x.bat"), "a\r\n");
}
