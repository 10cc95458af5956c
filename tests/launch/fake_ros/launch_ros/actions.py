from launch import Action


class Node(Action): ...
