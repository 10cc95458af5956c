# For `ros2 bag record --qos-profile-overrides-path`. rosbag2's own queue of ten messages loses
# some gaze while the model has the processor.
/askgaze/gaze: &deep
  history: keep_last
  depth: 1000
  reliability: reliable
  durability: volatile
/askgaze/audio: *deep
/askgaze/scene/image/compressed: *deep
