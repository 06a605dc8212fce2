"""Workspaces run on asyncio's loop here, since they need nothing of Qt."""

import asyncio
import time

import pytest

from tfrecord_studio.core.workspace.convert.workspace import ConvertWorkspace
from tfrecord_studio.core.workspace.viewer.workspace import ViewerWorkspace

PATIENCE_SECONDS = 90


class Loop:
    """A main loop that runs only while a test waits. An exception in a callback fails the test."""

    def __init__(self):
        self.asyncio = asyncio.new_event_loop()
        self._errors = []
        self.asyncio.set_exception_handler(lambda _, context: self._errors.append(context["exception"]))

    def wait(self, condition):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition():
            assert time.monotonic() < deadline, "waited in vain"
            self.asyncio.run_until_complete(asyncio.sleep(0.005))
            if self._errors:
                raise self._errors.pop()


@pytest.fixture
def loop():
    made = Loop()
    yield made
    made.asyncio.close()


class Converting:
    """The Convert tab's workspace, with the steps that a user takes in it."""

    def __init__(self, loop):
        self.loop = loop
        self.workspace = ConvertWorkspace(loop.asyncio)
        self.choices = self.workspace.choices
        self.preview = self.workspace.preview
        self.editing = self.workspace.editing
        self.conversion = self.workspace.conversion
        self.keeper = self.workspace.keeper
        self.history = self.choices.history

    def pick(self, images, *labels):
        self.workspace.choose(images, list(labels))
        return self.settle()

    def read(self, images, *labels):
        """Pick, but do not wait for the images to be checked."""
        self.workspace.choose(images, list(labels))
        return self.wait_for_labels()

    def wait_for_labels(self):
        self.loop.wait(lambda: self.preview.view is not None or not self.preview.working)
        return self.preview.view

    def settle(self):
        self.loop.wait(lambda: not self.preview.working)
        return self.preview.view

    def write(self, output):
        self.choices.set_output(output)
        self.settle()
        self.conversion.start()
        self.loop.wait(lambda: not self.conversion.busy)
        return self.conversion.report


@pytest.fixture
def windows(loop):
    """Each call gives the Convert tab of another window."""
    made = []

    def another():
        made.append(Converting(loop))
        return made[-1]

    yield another
    for converting in made:
        converting.workspace.close()


@pytest.fixture
def converting(windows):
    return windows()


class Viewing:
    """The Viewer tab's workspace, with the steps that a user takes in it. `stored` stands for the settings."""

    def __init__(self, loop):
        self.loop = loop
        self.stored = {}
        self.workspace = ViewerWorkspace(loop.asyncio, self.stored)
        self.records = self.workspace.records
        self.writing = self.workspace.writing

    def open(self, *paths):
        self.workspace.open(list(paths))
        return self.settle()

    def settle(self):
        self.loop.wait(lambda: not self.workspace.busy)
        return self.records.view


@pytest.fixture
def viewing(loop):
    made = Viewing(loop)
    yield made
    made.workspace.close()
