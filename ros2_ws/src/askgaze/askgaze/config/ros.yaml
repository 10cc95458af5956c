# The rig `ros`: drivers that already publish ROS 2 topics. Copy this file for your own rig.
format_version: 1
image_topic: /camera/image_raw
gaze_topic: /gaze
audio_topic: /audio
