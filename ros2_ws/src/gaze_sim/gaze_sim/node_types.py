"""This package's nodes, and the parameters of each."""

from gaze_core.node_type import NodeType

DEMO_PLAYER = NodeType("gaze_sim", "demo_player")
