fn main() -> std::process::ExitCode {
    wf::main(std::env::args_os())
}
