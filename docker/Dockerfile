# One file for both images. They differ only in torch, whose CUDA build carries its own CUDA
# libraries; the host supplies the driver through the NVIDIA Container Toolkit.
#   docker build -f docker/Dockerfile --target cpu -t askgaze:cpu .
#   docker build -f docker/Dockerfile --target cuda -t askgaze:cuda .
FROM ros:jazzy-ros-base AS base
SHELL ["/bin/bash", "-o", "pipefail", "-c"]
# ROS's apt repository keeps only its newest versions, so a pinned one soon disappears.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends libasound2-plugins libportaudio2 libpulse0 \
        python3-venv ros-jazzy-audio-common-msgs ros-jazzy-rviz2 ros-jazzy-vision-msgs \
    && rm -rf /var/lib/apt/lists/* \
    && python3 -m venv --system-site-packages /opt/venv \
    && install --directory --mode 1777 /cache
# The container runs as the host's user, who has no home folder in it.
ENV PATH=/opt/venv/bin:$PATH \
    HOME=/cache \
    ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST \
    XDG_CACHE_HOME=/cache
COPY docker/asound.conf /etc/asound.conf
COPY . /opt/askgaze
WORKDIR /data
ENTRYPOINT ["/opt/askgaze/docker/entrypoint.sh"]
CMD ["ros2", "launch", "askgaze", "demo.launch.py", "out:=/data/demo"]

FROM base AS cpu
RUN pip install --no-cache-dir torch==2.13.0 torchvision==0.28.0 \
        --index-url https://download.pytorch.org/whl/cpu \
    && /opt/askgaze/docker/build_workspace.sh colcon,headsets
USER ubuntu

FROM base AS cuda
ENV NVIDIA_VISIBLE_DEVICES=all \
    NVIDIA_DRIVER_CAPABILITIES=compute,utility,graphics,display
RUN pip install --no-cache-dir torch==2.13.0 torchvision==0.28.0 \
    && /opt/askgaze/docker/build_workspace.sh colcon,headsets,whisper
USER ubuntu
