import io
import pickle
from dataclasses import dataclass
from functools import cached_property

from tfrecord_studio.core.processes.pickling import send


@dataclass(frozen=True)
class Sent:
    large: bytes
    name: str

    @cached_property
    def size(self):
        return len(self.large)


def test_an_object_arrives_whole_if_a_cached_property_is_read_while_it_is_sent():
    sent = Sent(bytes(200_000), "last")

    class Pipe(io.BytesIO):
        def write(self, data):
            assert sent.size  # As another thread may do while this one waits for the pipe.
            return super().write(data)

    pipe = Pipe()
    send([sent, sent], pipe)
    first, second = pickle.loads(pipe.getvalue())
    assert first == sent
    assert first is second


class Interrupting:
    """A member of a class that pickles an instance of it when it is inspected, as another thread may do just then."""

    def __set_name__(self, owner, name):
        self.owner = owner

    @property
    def __class__(self):
        pickle.dumps(self.owner())
        return Interrupting


class NeverSentBefore:
    member = Interrupting()


def test_two_threads_can_send_the_first_objects_of_a_class_at_once():
    pipe = io.BytesIO()
    send(NeverSentBefore(), pipe)
    assert type(pickle.loads(pipe.getvalue())) is NeverSentBefore
