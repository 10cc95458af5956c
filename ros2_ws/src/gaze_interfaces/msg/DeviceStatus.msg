# What a driver knows about its headset. An empty array means not measured, or not reported.

# This machine's clock minus the device's, and the round trip of that measurement.
int64[<=1] clock_offset_ms
int64[<=1] clock_round_trip_ms

int64[<=1] battery_percent
bool[<=1] worn
uint64 late_frames_skipped
uint64 connections_lost

# Frames that packet loss damaged, and those that depended on them.
uint64 damaged_frames_dropped
