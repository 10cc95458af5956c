import time
import uuid

import pytest


class Probe:
    """A user's own node beside the graph."""

    def __init__(self, rclpy):
        from rclpy.executors import SingleThreadedExecutor

        self.namespace = f"/test_{uuid.uuid4().hex}"
        self.node = rclpy.create_node("probe", namespace=self.namespace)
        self.executor = SingleThreadedExecutor()
        self.executor.add_node(self.node)

    def listen(self, topic):
        from gaze_core.ros.node import message_class
        from gaze_core.ros.qos import PROFILES

        heard = []
        kind, profile = message_class(topic.type), PROFILES[topic.purpose]
        self.node.create_subscription(kind, topic.name, heard.append, profile)
        return heard

    def until(self, condition):
        give_up = time.monotonic() + 180
        while not (result := condition()):
            assert time.monotonic() < give_up, "the graph never got there"
            self.executor.spin_once(timeout_sec=0.02)
        return result

    def result(self, future):
        self.until(future.done)
        return future.result()

    def call(self, kind, name, **request):
        client = self.node.create_client(kind, name)
        self.until(client.service_is_ready)
        return self.result(client.call_async(kind.Request(**request)))


@pytest.fixture
def probe(ros):
    probe = Probe(ros)
    yield probe
    probe.executor.shutdown()
    probe.node.destroy_node()
