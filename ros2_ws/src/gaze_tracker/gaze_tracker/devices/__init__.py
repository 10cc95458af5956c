"""Drivers for live headsets.

A driver is a coroutine function that takes a `DeviceLink`. It connects to the headset and
publishes through the link until it is cancelled or the connection fails:

    async def stream(link: DeviceLink) -> None:
        async with connect(link.settings.address) as headset:  # The vendor's client.
            async for packet in headset:
                link.publish(frame_from_compressed(packet.stamp_ns, packet.jpeg))
                link.publish(GazeSample(packet.stamp_ns, packet.x, packet.y))

A driver in another package is registered by an entry point, and chosen with `headset: my_glasses`:

    [project.entry-points."askgaze.headsets"]
    my_glasses = "my_package.driver:stream"

What a driver must do:

- Publish both frames and gaze. Gaze is a fraction of the scene image, from its top left. Send
  samples with `valid=False` while the eyes are lost, since silence counts as a stall.
- Stamp records in nanoseconds at capture. Unless the device's clock is this machine's
  `time.time_ns()`, call `link.set_clock_offset` first, and again every `clock_period_s`.
- Raise `DeviceError` with the reason when the connection fails. After any exception, return or
  stall, the device node warns the user and calls the driver again.
- Release the device in `finally` or `with`, because the driver is stopped by cancellation.
- Never block the event loop. `concurrency.run_in_thread` wraps a client library that blocks.

Calibration, audio, battery, warnings and event markers are optional; see `DeviceLink`.
"""
