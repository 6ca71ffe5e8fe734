//! Runs the examples as a user would, on the selected device.

use std::path::Path;
use std::process::{Command, Output};

use amdrt_testkit::sized;
use image::{GrayImage, Luma, Rgb, RgbImage};

/// `cargo test` builds the examples beside the folder that holds this binary.
fn example(name: &str) -> Command {
    let tests = std::env::current_exe().unwrap();
    let examples = tests.parent().unwrap().with_file_name("examples");
    Command::new(examples.join(name))
}

fn succeeds(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {output:?}");
    String::from_utf8(output.stdout).unwrap()
}

fn fails_with(status: i32, words: &str, output: Output) {
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(status), "{stderr}");
    assert!(stderr.contains(words), "{stderr}");
}

fn equalized(folder: &Path, picture: impl Into<image::DynamicImage>) -> GrayImage {
    let (input, output) = (folder.join("in put.PNG"), folder.join("out.png"));
    picture.into().save(&input).unwrap();
    succeeds(example("equalize").args([&input, &output]));
    image::open(output).unwrap().into_luma8()
}

#[test]
fn tour_verifies_its_results_on_the_selected_device() {
    let stdout = succeeds(&mut example("tour"));
    assert!(stdout.contains(&format!("device   {}:", amdrt_testkit::device())));
    assert!(stdout.contains("all results are correct"), "{stdout}");
}

#[test]
fn tour_reports_a_failure_and_exits_1() {
    let output = example("tour").env("AMDRT_DEVICE", "abacus").output();
    fails_with(1, "does not name a device", output.unwrap());
}

#[test]
fn equalize_matches_the_definition() {
    let mut random = fastrand::Rng::with_seed(1);
    let input = GrayImage::from_fn(131, 77, |_, _| Luma([random.u8(40..90) + random.u8(..30)]));
    let at_most = |level| input.iter().filter(|&&pixel| pixel <= level).count();
    let darkest = at_most(*input.iter().min().unwrap());
    let scale = 255.0 / (input.len() - darkest) as f32;
    let table: Vec<u8> = (0..=255)
        .map(|level| {
            (at_most(level).saturating_sub(darkest) as f32 * scale).round_ties_even() as u8
        })
        .collect();

    let output = equalized(tempfile::tempdir().unwrap().path(), input.clone());
    let expected: Vec<u8> = input.iter().map(|&p| table[usize::from(p)]).collect();
    assert_eq!(output.into_raw(), expected);
}

#[test]
fn equalize_turns_a_plain_colour_into_its_grey() {
    let red = RgbImage::from_pixel(3, 2, Rgb([255, 0, 0]));
    let output = equalized(tempfile::tempdir().unwrap().path(), red);
    assert_eq!(output.into_raw(), [76; 6]);
}

#[test]
fn equalize_refuses_bad_input_and_writes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let (input, output) = (folder.path().join("in.png"), folder.path().join("out.png"));
    GrayImage::new(50, 50).save(&input).unwrap();
    let whole = std::fs::read(&input).unwrap();
    std::fs::write(&input, &whole[..whole.len() / 2]).unwrap();

    let truncated = example("equalize").args([&input, &output]).output();
    fails_with(1, "cannot read", truncated.unwrap());
    assert!(!output.exists());
    fails_with(2, "Usage", example("equalize").output().unwrap());
}

#[test]
fn heat_spreads_beyond_the_hot_shapes() {
    let folder = tempfile::tempdir().unwrap();
    let lit_pixels = |replays: &str| {
        let path = folder.path().join("heat.png");
        let arguments = ["--size", "50", "--replays", replays];
        succeeds(example("heat").arg(&path).args(arguments));
        let picture = image::open(path).unwrap().into_rgb8();
        picture.pixels().filter(|pixel| pixel[0] > 0).count()
    };
    assert!(lit_pixels("3") > 2 * lit_pixels("0"));
}

#[test]
fn pipeline_verifies_its_results() {
    let arguments = ["--mebibytes", sized("8", "1"), "--rounds", "3"];
    let stdout = succeeds(example("pipeline").args(arguments));
    assert!(stdout.contains("the results are correct"), "{stdout}");
}

#[test]
fn train_learns_and_matches_one_rank() {
    let backend = amdrt_testkit::device().backend();
    let mut command = example("train");
    command.args(["--steps", sized("200", "8")]);
    if backend == amdrt::Backend::Cpu {
        // The samples do not divide equally among these.
        command.args(["--threads", "3"]);
    }
    let stdout = succeeds(&mut command);
    let losses = stdout.lines().filter_map(|line| line.split_once("loss "));
    let losses: Vec<f32> = losses.map(|(_, loss)| loss.parse().unwrap()).collect();
    assert!(
        losses[losses.len() - 1] < losses[0] / sized(20.0, 3.0),
        "{stdout}"
    );
    assert!(
        stdout.contains(&format!("on {backend}: every rank's weights match")),
        "{stdout}"
    );
}

#[test]
fn train_explains_a_launchers_bad_settings() {
    let launched = |variables: &[(&str, &str)]| {
        let mut command = example("train");
        command.envs([("AMDRT_DEVICE", "cpu"), ("RANK", "0"), ("WORLD_SIZE", "2")]);
        command.envs(variables.iter().copied()).output().unwrap()
    };
    fails_with(1, "MASTER_ADDR is not", launched(&[]));
    fails_with(
        1,
        "threads of one process",
        launched(&[("MASTER_ADDR", "127.0.0.1")]),
    );
}
