//! Usage: generator DESCRIPTOR_SET OUT_FOLDER

use std::{env, error::Error, fs};

use prost::Message;
use tonic_prost_build::FileDescriptorSet;

fn main() -> Result<(), Box<dyn Error>> {
    let [_, descriptors, out] = &env::args_os().collect::<Vec<_>>()[..] else {
        return Err("usage: generator DESCRIPTOR_SET OUT_FOLDER".into());
    };
    tonic_prost_build::configure()
        .build_server(false)
        .build_transport(false)
        .emit_rerun_if_changed(false)
        .out_dir(out)
        .compile_fds(FileDescriptorSet::decode(&*fs::read(descriptors)?)?)?;
    Ok(())
}
