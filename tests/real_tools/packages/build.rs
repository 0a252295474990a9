//! `packaging/build` itself.

use super::{User, pack, package};

#[test]
#[ignore = "needs the packaging tools; .ci/run installs them"]
fn the_wheels_tag_covers_each_glibc_symbol_of_the_binary() {
    let user = User::new();
    user.run("tar", &["-xzf", package(".tar.gz").to_str().unwrap(), "bin/wf"]).expect(0);
    let headers = user.run("objdump", &["-p", "bin/wf"]).expect(0).stdout;
    let minor = |text: &str| text.split(|c: char| !c.is_ascii_digit()).next()?.parse::<u32>().ok();
    let needed = headers.split("GLIBC_2.").skip(1).filter_map(minor).max().unwrap();
    let wheel = package(".whl");
    let name = wheel.file_name().unwrap().to_str().unwrap();
    let promised = name.split("manylinux_2_").skip(1).filter_map(minor).min().unwrap();
    assert!(promised >= needed, "{name} holds a binary that needs glibc 2.{needed}");
}

#[test]
#[ignore = "needs the packaging tools; .ci/run installs them"]
fn a_binary_that_needs_an_unusual_library_is_not_packed() {
    let user = User::new();
    user.write("odd.c", "const char *version(void) { return \"wf 1.0.0-rc.1\"; }\n");
    user.write(
        "wf.c",
        "#include <stdio.h>\nconst char *version(void);\nint main(void) { puts(version()); }\n",
    );
    let compile =
        "cc -shared -fPIC -o libodd.so odd.c && cc -o wf wf.c -L. -lodd -Wl,-rpath,\"$PWD\"";
    user.run("sh", &["-c", compile]).expect(0);
    let refusal = pack(&user, &["--binary", "wf", "--out", "out"]).expect(1);
    refusal.says("no platform tag fits").says("libodd.so");
    assert_eq!(user.repo.join("out").read_dir().unwrap().count(), 0);
}

#[test]
#[ignore = "needs the packaging tools; .ci/run installs them"]
fn a_text_file_is_neither_run_nor_packed() {
    let user = User::new();
    user.write("notes", "touch ran\n");
    pack(&user, &["--binary", "notes", "--out", "out"]).expect(2).says("not a Linux executable");
    assert!(!user.exists("ran"));
}
