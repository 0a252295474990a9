//! Embeds the bundled workflows, with their prompts, schemas and demos, in the binary.

use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

const FOLDERS: [&str; 4] = ["workflows", "prompts", "schemas", "fixtures/demos"];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut table = String::from("&[\n");
    for folder in FOLDERS {
        println!("cargo::rerun-if-changed={folder}");
        for entry in walkdir::WalkDir::new(folder).sort_by_file_name() {
            let entry = entry?;
            let name = entry.path().to_str().ok_or("a bundled file's name is not UTF-8")?;
            // Editors and file browsers leave hidden files about, and they are seldom text.
            let litter = entry.file_name().to_string_lossy().starts_with('.')
                && !name.ends_with(".gitignore");
            if entry.file_type().is_file() && !litter {
                writeln!(
                    table,
                    "({name:?}, include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/\", {name:?}))),"
                )?;
            }
        }
    }
    fs::write(Path::new(&env::var("OUT_DIR")?).join("bundled.rs"), table + "]")?;
    Ok(())
}
