# For `ros2 bag record --qos-profile-overrides-path`. rosbag2's own queue of ten messages loses
# some gaze while the model has the processor.
/askgaze/gaze:
  history: keep_last
  depth: 1000
  reliability: reliable
  durability: volatile
/askgaze/audio:
  history: keep_last
  depth: 1000
  reliability: reliable
  durability: volatile
/askgaze/scene/image/compressed:
  history: keep_last
  depth: 1000
  reliability: reliable
  durability: volatile
