//! Gives OpenCL closures to call: when a build ends, when a command ends, and when a buffer goes.

use gpu_bindings::cl::{
    self, Buffer, CommandQueue, Context, DeviceType, ExecutionStatus, MemFlags, WithEvent,
};
use std::{error::Error, sync::mpsc, time::Duration};

fn main() -> Result<(), Box<dyn Error>> {
    let devices = cl::devices(DeviceType::ALL)?;
    let device = &devices[0];
    println!("{}", device.name()?);
    let context: Context =
        cl::create_context_with_callback(None, &devices[..1], |message, _| eprintln!("{message}"))?;
    let queue = CommandQueue::new(&context, device, Default::default())?;

    // A closure may run on the driver's thread, so these report through a channel.
    let (sender, reports) = mpsc::channel();
    let next_report = || reports.recv_timeout(Duration::from_secs(60));

    let program = context.create_program_with_source(&["kernel void nothing() {}"])?;
    let (report, built_for) = (sender.clone(), device.clone());
    program.build_with_callback(&[], "", move |program| {
        let _ =
            report.send(program.build_status(&built_for).map(|status| format!("build: {status}")));
    })?;
    println!("{}", next_report()??);

    let buffer = Buffer::<u32>::zeroed(&context, MemFlags::READ_WRITE, 1024)?;
    let filled = queue.enqueue_fill_buffer(&buffer, &7, 0, 1024, &[], WithEvent)?;
    let report = sender.clone();
    filled.set_callback(ExecutionStatus::COMPLETE, move |event, status| {
        let _ = report.send(event.command_type().map(|command| format!("{command}: {status}")));
    })?;
    queue.finish()?;
    println!("{}", next_report()??);

    buffer.set_destructor_callback(move || {
        let _ = sender.send(Ok("buffer: destroyed".to_owned()));
    })?;
    drop((filled, buffer, queue));
    println!("{}", next_report()??);
    Ok(())
}
