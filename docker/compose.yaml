# docker compose -f docker/compose.yaml run --rm cpu
# docker compose -f docker/compose.yaml run --rm cuda ros2 launch askgaze live.launch.py
x-askgaze: &askgaze
  # DDS reaches the host's drivers and RViz over loopback and shared memory.
  network_mode: host
  ipc: host
  init: true
  stop_signal: SIGINT
  stop_grace_period: 30s
  volumes:
    - cache:/cache
    - ${ASKGAZE_DATA_DIR:-./data}:/data

services:
  cpu:
    <<: *askgaze
    image: askgaze:cpu
    build: {context: .., dockerfile: docker/Dockerfile, target: cpu}

  cuda:
    <<: *askgaze
    image: askgaze:cuda
    profiles: [cuda]
    build: {context: .., dockerfile: docker/Dockerfile, target: cuda}
    deploy:
      resources:
        reservations:
          devices:
            - {driver: nvidia, count: all, capabilities: [gpu]}

volumes:
  cache:
