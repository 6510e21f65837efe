//! `--device` and `juliet devices`, with the real kernels on the first OpenCL device: PoCL, where there is no GPU.

use crate::harness::{ADD, Folder, Outcome};

/// Under CI a missing driver is a failure.
fn has_opencl() -> bool {
    let listing = Folder::new().juliet("devices").succeeds();
    let found = listing.lines().any(|line| line.starts_with("opencl:0") && !line.contains("cannot be used"));
    if !found {
        assert!(std::env::var_os("CI").is_none(), "CI must have an OpenCL device:\n{listing}");
        eprintln!("skipped: no OpenCL device");
    }
    found
}

/// Hides every device from both drivers.
fn without_devices(folder: &Folder, arguments: &str) -> Outcome {
    let mut command = folder.command(arguments);
    std::fs::create_dir_all(folder.path("no-vendors")).unwrap();
    command.env("OCL_ICD_VENDORS", folder.path("no-vendors")).env_remove("OCL_ICD_FILENAMES");
    command.env("CUDA_VISIBLE_DEVICES", "-1").output().unwrap().into()
}

#[test]
fn a_device_has_the_answers_and_the_noise_of_the_cpu() {
    if !has_opencl() {
        return;
    }
    // PoCL's batches grow with its threads.
    let folder = Folder::new();
    let output = folder.command("devices --check opencl").env("POCL_MAX_PTHREAD_COUNT", "2").output();
    let report = Outcome::from(output.unwrap()).succeeds();
    assert!(report.contains("lifts are right") && report.contains("lifts a second"), "{report}");
    // A rotation gives a thousand samples, and the others one for each lift.
    for (what, tolerance) in [("blind rotation", 0.35), ("bootstrapped bit", 3.0), ("CMUX", 3.0)] {
        let figures = report.lines().find_map(|line| line.trim().strip_prefix(what)).unwrap();
        let figures: Vec<f64> = figures.split_whitespace().map(|figure| figure.parse().unwrap()).collect();
        let [device, cpu, limit] = figures[..] else { panic!("{report}") };
        assert!((device - cpu).abs() < tolerance && device <= limit && limit < -10.0, "{report}");
    }
}

#[test]
fn a_server_on_a_device_uses_the_same_keys_and_files() {
    if !has_opencl() {
        return;
    }
    let folder = Folder::with_keys();
    let program = "eread t0\neread t1\neslt t2, t0, t1\neadd t3, t0, t1\nemux t3, t2, t3, t0\nemul t3, t3, t3\nprint t2\nret t3\n";
    folder.write("p.jal", program).write("in.auxtape", "77 109");
    folder.juliet("encrypt in.auxtape --key secret.key --word-size 8 -o in.enc").succeeds();
    let run = "p.jal --word-size 8 --private in.enc --eval-key eval.key --threads 1 --device opencl:0";
    folder
        .juliet(&format!("run {run} -o out.enc --stats run.json --checkpoint c --checkpoint-every 1s"))
        .warns("opencl:0");
    assert_eq!(folder.juliet("decrypt out.enc --key secret.key").succeeds(), "1\n36\n");

    folder.juliet(&format!("cost {run} --stats cost.json")).warns("the time is the CPU's");
    let stats = folder.json("run.json");
    assert!(["bootstraps", "expansions"].iter().all(|field| stats[field].as_u64() > Some(0)), "{stats}");
    assert_eq!(
        (&stats["device"], &stats["bootstraps"]),
        (&"opencl:0".into(), &folder.json("cost.json")["bootstraps"])
    );
}

#[test]
fn a_run_never_falls_back_to_the_cpu() {
    let folder = Folder::new();
    folder.write("add.jal", ADD).write("add.auxtape", "1 2");
    let cases = [
        ("gpu", "no GPU can be used. CUDA: "),
        ("cuda", "cuda:0 cannot be used: "),
        ("opencl:3", "opencl:3 cannot be used: "),
    ];
    for (device, message) in cases {
        let outcome =
            without_devices(&folder, &format!("run add.jal --tapes --device {device}")).fails_with(message);
        assert!(outcome.stdout.is_empty() && outcome.stderr.contains("juliet devices"), "{outcome:?}");
        without_devices(&folder, &format!("devices --check {device}")).fails_with(message);
    }
    let listing = without_devices(&folder, "devices").succeeds();
    assert!(listing.starts_with("cpu") && listing.matches("none: ").count() == 2, "{listing}");

    folder.juliet("run add.jal --tapes --device tpu").misused("cuda:N");
    folder.juliet("run add.jal --tapes --device gpu --simulate").misused("--simulate uses no device");
    folder.juliet("run add.jal --tapes --device gpu --engine gates").misused("only the cmux engine");
    assert_eq!(folder.juliet("run add.jal --tapes --device cpu --simulate").succeeds(), "3\n");
}
