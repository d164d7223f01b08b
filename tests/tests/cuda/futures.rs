//! Awaiting events and transfers.

use crate::{Gate, context, mock, named, streams};
use gpu_bindings::cuda::Pinned;
use khronogen_tests::Test;
use std::sync::{Arc, mpsc};
use std::task::{self, Poll, Wake, Waker};
use std::{pin::pin, time::Duration};

pub fn tests() -> Vec<Test> {
    mock::and_gpu(named![
        each_task_is_woken_by_its_own_work,
        a_future_may_be_dropped,
        what_has_happened_is_ready
    ])
}

struct Signal(mpsc::Sender<&'static str>, &'static str);

impl Wake for Signal {
    fn wake(self: Arc<Self>) {
        self.0.send(self.1).unwrap();
    }
}

fn each_task_is_woken_by_its_own_work() {
    let context = context();
    let ([first, second], host) = (streams(&context), Pinned::zeroed(&context, 2).unwrap());
    let (buffer, (sender, woken)) = (first.upload(&[1u8, 2]).unwrap(), mpsc::channel());
    let wakers = ["replaced", "transfer", "event"]
        .map(|name| Waker::from(Arc::new(Signal(sender.clone(), name))));
    let [mut replaced, mut of_transfer, mut of_event] =
        wakers.each_ref().map(task::Context::from_waker);

    let (first_gate, second_gate) = (Gate::on(&first), second.mark().unwrap());
    let mut transfer = pin!(first.start_read(&buffer, host).unwrap().into_future());
    assert!(transfer.as_mut().poll(&mut replaced).is_pending());
    assert!(transfer.as_mut().poll(&mut of_transfer).is_pending());
    // A driver may run one closure at a time, so the second stream waits for the first.
    second.wait_for(&first.mark().unwrap()).unwrap();
    let last_gate = Gate::on(&second);
    second_gate.record(&second).unwrap();
    let mut event = pin!(async { second_gate.await });
    assert!(event.as_mut().poll(&mut of_event).is_pending());
    assert!(woken.recv_timeout(Duration::from_millis(30)).is_err());

    for (gate, stream, name) in [(first_gate, &first, "transfer"), (last_gate, &second, "event")] {
        gate.open();
        // The mock runs nothing by itself.
        if mock::is_loaded() {
            stream.synchronize().unwrap();
        }
        assert_eq!(woken.recv_timeout(Duration::from_secs(10)), Ok(name));
    }
    let Poll::Ready(host) = transfer.poll(&mut of_transfer) else { panic!("it was woken") };
    assert_eq!((&*host.unwrap(), event.poll(&mut of_event)), (&[1, 2][..], Poll::Ready(Ok(()))));
}

fn a_future_may_be_dropped() {
    let context = context();
    let ([stream], (sender, woken)) = (streams(&context), mpsc::channel());
    let (buffer, host) = (stream.zeroed::<u8>(2).unwrap(), Pinned::zeroed(&context, 2).unwrap());
    let gate = Gate::on(&stream);
    let mut future = Box::pin(stream.start_read(&buffer, host).unwrap().into_future());
    let waker = Waker::from(Arc::new(Signal(sender, "dropped")));
    assert!(future.as_mut().poll(&mut task::Context::from_waker(&waker)).is_pending());
    drop((future, waker, buffer));
    gate.open();
    assert_eq!(woken.recv(), Err(mpsc::RecvError));
}

fn what_has_happened_is_ready() {
    let event = context().default_stream().mark().unwrap();
    event.synchronize().unwrap();
    let outcome = pin!((&event).into_future()).poll(&mut task::Context::from_waker(Waker::noop()));
    assert_eq!(outcome, Poll::Ready(Ok(())));
}
