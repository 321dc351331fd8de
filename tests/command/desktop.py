"""A private X server, and the viewer's window on it."""
import os
import subprocess
import time
from pathlib import Path

from harness import CommandTest
from PIL import ImageGrab
from Xlib import X, Xatom
from Xlib.display import Display
from Xlib.protocol import event

PATIENCE_SECONDS = 90
STATUS_HEIGHT = 32


class WindowTest(CommandTest):
    def setUp(self):
        super().setUp()
        ours, theirs = os.pipe()
        server = subprocess.Popen(["Xvfb", "-displayfd", str(theirs), "-screen", "0", "1400x1000x24",
                                   "-noreset", "-nolisten", "tcp"],
                                  pass_fds=[theirs], stderr=subprocess.DEVNULL)
        self.addCleanup(server.wait)
        self.addCleanup(server.terminate)
        os.close(theirs)
        with open(ours) as announcement:
            self.display = ":" + announcement.readline().strip()
        self.connection = Display(self.display)
        self.addCleanup(self.connection.close)

    def xdotool(self, commands):
        return subprocess.run(["xdotool", *commands.split()], env={**os.environ, "DISPLAY": self.display},
                              check=True, capture_output=True, errors="replace",
                              timeout=PATIENCE_SECONDS).stdout

    def open(self, *arguments):
        """Returns once the first picture is there."""
        with open(self.folder / "stdout", "w") as output, open(self.folder / "stderr", "w") as errors:
            # One thread makes the renderer slow on any machine.
            self.viewer = self.start(*arguments, program="viewer", stdout=output, stderr=errors,
                                     env={"DISPLAY": self.display, "LP_NUM_THREADS": "1"})
        self.addCleanup(self.viewer.wait)
        self.addCleanup(self.viewer.kill)
        self.window = self.xdotool("search --sync --name voxel.*viewer").strip()
        self.xdotool(f"mousemove 1399 999 windowfocus --sync {self.window}")
        self.until(lambda: len(self.colours()) > 1)

    def quit(self):
        self.xdotool("key Escape")
        self.assertEqual(self.viewer.wait(PATIENCE_SECONDS), 0, self.printed("stderr"))

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (result := condition()):
            self.assertIsNone(self.viewer.poll(), self.printed("stderr"))
            self.assertLess(time.monotonic(), deadline, "it never happened")
            time.sleep(0.03)
        return result

    def printed(self, stream):
        return (self.folder / stream).read_text(errors="replace")

    def until_titled(self, words):
        self.until(lambda: words in self.xdotool(f"getwindowname {self.window}"))

    def whole_window(self):
        place = self.connection.create_resource_object("window", int(self.window)).get_geometry()
        return ImageGrab.grab((place.x, place.y, place.x + place.width, place.y + place.height),
                              xdisplay=self.display)

    def picture(self):
        """Returns what the window shows, without the status line."""
        window = self.whole_window()
        return window.crop((0, 0, window.width, window.height - STATUS_HEIGHT))

    def colours(self):
        picture = self.picture()
        return {colour for _, colour in picture.getcolors(picture.width * picture.height)}

    def processor_ticks(self):
        return sum(map(int, Path(f"/proc/{self.viewer.pid}/stat").read_text().split()[13:15]))

    def until_idle(self):
        def is_idle():
            before = self.processor_ticks()
            time.sleep(0.5)
            return self.processor_ticks() - before <= 1
        self.until(is_idle)

    def drop(self, *names):
        """Plays the source's part in the XDND protocol."""
        connection, atom = self.connection, self.connection.intern_atom
        source = connection.screen().root.create_window(0, 0, 1, 1, 0, X.CopyFromParent)
        source.set_selection_owner(atom("XdndSelection"), X.CurrentTime)
        target = connection.create_resource_object("window", int(self.window))
        for message, words in (("XdndEnter", [5 << 24, atom("text/uri-list"), 0, 0]),
                               ("XdndPosition", [0, 5 << 16 | 5, 0, atom("XdndActionCopy")]),
                               ("XdndDrop", [0, 0, 0, 0])):
            target.send_event(event.ClientMessage(window=target, client_type=atom(message),
                                                  data=(32, [source.id, *words])))
        connection.flush()
        request = None
        while request is None or request.type != X.SelectionRequest:
            self.until(connection.pending_events)
            request = connection.next_event()
        uris = "".join((self.folder / name).as_uri() + "\r\n" for name in names)
        request.requestor.change_property(request.property, request.target, 8, uris.encode())
        request.requestor.send_event(event.SelectionNotify(
            time=request.time, requestor=request.requestor, selection=request.selection,
            target=request.target, property=request.property))
        connection.sync()

    def set_dots_per_inch(self, dots):
        self.connection.screen().root.change_property(Xatom.RESOURCE_MANAGER, Xatom.STRING, 8,
                                                      f"Xft.dpi: {dots}\n".encode())
        self.connection.sync()
