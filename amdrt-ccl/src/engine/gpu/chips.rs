//! Which chips an RCCL has kernels for.
//!
//! On any other it sets up a group without complaint, and HIP crashes at the first launch. No call
//! tells, so this reads the table of contents of the offload bundle in the library's file.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use amdrt::{Error, ErrorKind, Result};
use elf::ElfStream;
use elf::endian::LittleEndian;
use ruzstd::decoding::StreamingDecoder;

const BUNDLE_MAGIC: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";
const COMPRESSED_MAGIC: &[u8] = b"CCOB";
const ZSTD_MAGIC: &[u8] = &[0x28, 0xb5, 0x2f, 0xfd];

/// Enough for the headers and one block of Zstandard, which holds at most 128 KiB.
const HEAD_BYTES: u64 = 129 << 10;

/// Refuses `target` if the library at `path` is known to lack it. A file of another form passes.
pub(super) fn check(path: &Path, target: &str) -> Result<()> {
    let chip: &str = without_features(target);
    let may_run =
        |built: &String| built == chip || !built.starts_with("gfx") || built.ends_with("generic");
    match head(path).and_then(|head| chips(&head)) {
        Some(chips) if !chips.is_empty() && !chips.iter().any(may_run) => {
            let (path, chips): (_, String) = (path.display(), chips.join(", "));
            let message: String =
                format!("RCCL has no kernels for {chip}: {path} is built for {chips}");
            Err(Error::new(ErrorKind::Unsupported, message)
                .with_remedy(format!("install an RCCL that is built for {chip}")))
        }
        _ => Ok(()),
    }
}

fn without_features(target: &str) -> &str {
    target.split(':').next().unwrap_or(target)
}

/// The start of the library's device code.
fn head(path: &Path) -> Option<Vec<u8>> {
    let mut file: File = File::open(path).ok()?;
    let mut library: ElfStream<LittleEndian, &File> = ElfStream::open_stream(&file).ok()?;
    let offset: u64 = library
        .section_header_by_name(".hip_fatbin")
        .ok()??
        .sh_offset;
    file.seek(SeekFrom::Start(offset)).ok()?;
    let mut head: Vec<u8> = Vec::new();
    file.take(HEAD_BYTES).read_to_end(&mut head).ok()?;
    Some(head)
}

fn chips(head: &[u8]) -> Option<Vec<String>> {
    let Some(header) = head.strip_prefix(COMPRESSED_MAGIC) else {
        return table_of_contents(head);
    };
    let header_bytes: usize = match header.first()? {
        1 => 20,
        2 => 24,
        3 => 32,
        _ => return None,
    };
    table_of_contents(&first_block(head.get(header_bytes..)?)?)
}

/// Unpacks the first block of a Zstandard frame (RFC 8878). The whole is over a gigabyte, and a
/// decoder holds back a window of 128 MiB, so the block is given a frame of its own.
fn first_block(frame: &[u8]) -> Option<Vec<u8>> {
    const SMALL_WINDOW: [u8; 2] = [0, 7 << 3];
    const LAST_BLOCK: u8 = 1;
    let (&flags, rest): (&u8, &[u8]) = frame.strip_prefix(ZSTD_MAGIC)?.split_first()?;
    let one_segment: usize = usize::from(flags >> 5 & 1);
    let dictionary_bytes: usize = [0, 1, 2, 4][usize::from(flags & 3)];
    let size_bytes: usize = [one_segment, 2, 4, 8][usize::from(flags >> 6)];
    let (first, block): (&u8, &[u8]) =
        (rest.get(1 - one_segment + dictionary_bytes + size_bytes..)?).split_first()?;
    let short: Vec<u8> = [ZSTD_MAGIC, &SMALL_WINDOW, &[first | LAST_BLOCK], block].concat();
    let mut contents: Vec<u8> = Vec::new();
    (StreamingDecoder::new(short.as_slice())
        .ok()?
        .read_to_end(&mut contents))
    .ok()?;
    Some(contents)
}

/// Each entry is an offset, a size, and a name such as `hipv4-amdgcn-amd-amdhsa--gfx942:xnack-`.
fn table_of_contents(bundle: &[u8]) -> Option<Vec<String>> {
    let number = |bytes: &[u8], at: usize| -> Option<usize> {
        usize::try_from(u64::from_le_bytes(*bytes.get(at..)?.first_chunk()?)).ok()
    };
    let table: &[u8] = bundle.strip_prefix(BUNDLE_MAGIC)?;
    let (count, mut rest): (usize, &[u8]) = (number(table, 0)?, table.get(8..)?);
    let mut chips: Vec<String> = Vec::new();
    for _ in 0..count {
        let name: &[u8];
        (name, rest) = rest.get(24..)?.split_at_checked(number(rest, 16)?)?;
        let name: &str = std::str::from_utf8(name).ok()?;
        if !name.starts_with("host") {
            let target: &str = name.split_once("--").map_or(name, |(_, target)| target);
            chips.push(without_features(target).to_owned());
        }
    }
    chips.dedup();
    Some(chips)
}

#[cfg(test)]
mod tests {
    use ruzstd::encoding::{CompressionLevel, compress_to_vec};

    use super::*;

    #[test]
    fn plain_and_compressed_bundles_list_their_chips_and_cut_ones_list_none() {
        let mut bundle = [BUNDLE_MAGIC, &4u64.to_le_bytes()].concat();
        let gpus = ["gfx90a:xnack+", "gfx90a:xnack-", "gfx11-generic"];
        let names = gpus.map(|gpu| format!("hipv4-amdgcn-amd-amdhsa--{gpu}"));
        for name in ["host-x86_64-unknown-linux--".to_owned()]
            .iter()
            .chain(&names)
        {
            bundle.extend([0, 0, name.len() as u64].map(u64::to_le_bytes).concat());
            bundle.extend(name.bytes());
        }
        let table_bytes = bundle.len();
        bundle.extend((0..300_000u32).map(|n| (n % 251) as u8));
        let frame = compress_to_vec(bundle.as_slice(), CompressionLevel::Fastest);
        let compressed = [b"CCOB\x02\0\x01\0".as_slice(), &[0; 16], &frame].concat();

        for whole in [&bundle, &compressed] {
            assert_eq!(chips(whole).unwrap(), ["gfx90a", "gfx11-generic"]);
        }
        assert!((0..table_bytes).all(|len| chips(&bundle[..len]).is_none()));
        assert!((0..100).all(|len| chips(&compressed[..len]).is_none()));
    }
}
