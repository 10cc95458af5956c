import uuid
from contextlib import contextmanager

import pytest

from benchmarks.live_graph import LiveGraph
from gaze_core import topics
from making import until


class Probe:
    """A user's own node beside the graph."""

    def __init__(self, rclpy):
        from rclpy.executors import SingleThreadedExecutor

        self.namespace = f"/test_{uuid.uuid4().hex}"
        self.node = rclpy.create_node("probe", namespace=self.namespace)
        self.executor = SingleThreadedExecutor()
        self.executor.add_node(self.node)

    def listen(self, topic, under="", catch_up=False):
        """With `catch_up`, it also hears what was said before the publisher found it."""
        from gaze_core.ros.node import message_class
        from gaze_core.ros.qos import PROFILES, lasting

        heard = []
        kind = message_class(topic.type)
        profile = lasting(topic.kept) if catch_up else PROFILES[topic.purpose]
        self.node.create_subscription(kind, under + topic.name, heard.append, profile)
        return heard

    def spin(self):
        self.executor.spin_once(timeout_sec=0.02)

    def until(self, condition):
        return until(condition, self.spin)

    def warned(self, node, words):
        """Wait until that node says so on /diagnostics. With no words, until it says nothing."""
        heard, name = self.listen(topics.DIAGNOSTICS), f"{self.namespace}/{node}"

        def says_so():
            said = [each.message for m in heard for each in m.status if each.name == name]
            return any(words in text if words else not text for text in said)

        self.until(says_so)
        self.node.destroy_subscription([*self.node.subscriptions][-1])

    def publisher(self, topic):
        from gaze_core.ros.node import message_class

        publisher = self.node.create_publisher(message_class(topic.type), topic.name, 10)
        self.until(publisher.get_subscription_count)
        return publisher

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


@pytest.fixture
def live(probe, tmp_path, tiny_qwen):
    """Starts `askgaze live` with a tiny model, in the probe's namespace or one below it."""

    @contextmanager
    def start(below="", **settings):
        usual = {"namespace": f"{probe.namespace}/{below}".rstrip("/"), "model": tiny_qwen}
        usual |= {"fit": "gaze", "console_port": 0}
        with LiveGraph(tmp_path / below, probe.spin, **usual | settings) as graph:
            try:
                yield graph
            finally:
                print(graph.log)
        assert "Traceback" not in graph.log

    return start
