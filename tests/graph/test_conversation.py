"""A microphone and a loudspeaker in one room, which PulseAudio simulates without reverberation."""

import shutil
import subprocess

import pytest

from gaze_core import topics
from gaze_core.records import Answer, Status
from making import until
from speech.tts.piper_tts import PiperTts

_SOUND_CARDS = """
pcm.!default { type pulse }
pcm.loudspeaker { type pulse device loudspeaker }
"""
_ROOM = """
load-module module-null-sink sink_name=room norewinds=1
load-module module-remap-sink sink_name=loudspeaker master=room
set-sink-volume loudspeaker 38300
set-default-sink room
set-default-source room.monitor
load-module module-native-protocol-unix auth-anonymous=1 socket={folder}/socket
"""


@pytest.fixture
def say(tmp_path_factory, monkeypatch):
    """Speaks as the wearer, who reaches the microphone five times as loud as the loudspeaker."""
    if not shutil.which("pulseaudio"):
        pytest.skip("PulseAudio is not installed")
    folder, voice = tmp_path_factory.mktemp("room"), PiperTts()
    (folder / "alsa").mkdir()
    (folder / "alsa" / "asoundrc").write_text(_SOUND_CARDS)
    for name in ("XDG_CONFIG_HOME", "PULSE_RUNTIME_PATH", "PULSE_STATE_PATH"):
        monkeypatch.setenv(name, str(folder))
    monkeypatch.setenv("PULSE_SERVER", f"unix:{folder}/socket")
    (script := folder / "room.pa").write_text(_ROOM.format(folder=folder))
    server = ["pulseaudio", "-n", "--exit-idle-time=-1", "--disable-shm", "-F", script]

    def say(text):
        sound = voice.say(text)
        mouth = ["pacat", "--channels=1", f"--rate={sound.rate_hz}", "--latency-msec=100"]
        subprocess.run(mouth, input=sound.samples.tobytes(), check=True)

    with subprocess.Popen(server) as room:
        try:
            until((folder / "socket").exists)
            yield say
        finally:
            room.terminate()


def test_it_speaks_by_sentences_ignores_its_own_voice_and_stops_when_told(probe, live, say):
    from gaze_core.ros.codecs import to_messages

    def answer(name, text, status=Status.ANSWERED):
        topic = topics.ANSWERS if status is Status.ANSWERED else topics.PARTIAL_ANSWERS
        publishers[topic].publish(to_messages.answer(Answer(name, 0, "", status, text)))

    sound = {"microphone": "default", "speak": "loudspeaker", "speaker": "loudspeaker"}
    with live(rig="ros", vlm_namespace="none", **sound) as graph:
        asked, spoken, hushes, audio = probe.connect(
            graph.nodes(), topics.UTTERANCES, topics.SPOKEN, topics.HUSH, topics.AUDIO
        )
        # The voice and the overlay take both topics, and the terminal takes final answers.
        publishers = {
            topics.ANSWERS: probe.publisher(topics.ANSWERS, subscribers=3),
            topics.PARTIAL_ANSWERS: probe.publisher(topics.PARTIAL_ANSWERS, subscribers=2),
        }
        answer("a", "This is a kettle. What is it", Status.PARTIAL)
        probe.until(lambda: spoken)
        answer("a", "This is a kettle. What is it used for?")
        probe.until(lambda: len(spoken) == 2 and audio[-1].header.stamp.sec > spoken[1].end.sec + 1)
        assert [each.text for each in spoken] == ["This is a kettle.", "What is it used for?"]
        assert max(max(each.samples) for each in audio) > 2000
        assert not hushes

        answer("b", "It boils the water for a pot of tea. " * 20)
        probe.until(lambda: len(spoken) > 2)
        say("Can you tell me how much this jacket costs?")
        probe.until(lambda: hushes and asked and spoken[-1].text.startswith("Sorry"))
    # How the two voices overlap varies, and Whisper then sometimes mishears the last word.
    assert len(asked) == 1
    assert "how much this jacket" in asked[0].text
    assert len(spoken) < 20
