"""Real mounts for a project to lie on. They are this process's own, and end with it."""

import ctypes
import os
import shutil
import subprocess
from functools import cache

import pytest

KINDS = ["a plain disk", "overlayfs", "a bind mount"]

_CLONE_NEWNS = 0x20000


@cache
def _why_not_private():
    """Give this process a mount namespace of its own, or say why it cannot have one."""
    libc = ctypes.CDLL(None, use_errno=True)
    if not hasattr(libc, "unshare"):
        return "this system has no mount namespaces"
    if libc.unshare(_CLONE_NEWNS) != 0:
        return f"only root may have a mount namespace: {os.strerror(ctypes.get_errno())}"
    done = subprocess.run(["mount", "--make-rprivate", "/"], capture_output=True, text=True)
    return done.stderr.strip() if done.returncode else None


class Mounts:
    """A test that may not make a kind of mount is skipped, with the system's own reason."""

    def __init__(self, world):
        self._world, self._mounted, self._kinds, self._made = world, [], set(), 0
        self._memory = None

    def close(self):
        for path in reversed([*self._mounted]):
            self.unmount(path)

    def mount(self, kind, source, path, options="rw"):
        if why := _why_not_private():
            pytest.skip(f"may not mount: {why}")
        path.mkdir(parents=True, exist_ok=True)
        command = ["mount", "-t", kind, "-o", options, source, path]
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode and kind not in self._kinds:
            pytest.skip(f"may not mount {kind}: {done.stderr.strip()}")
        assert done.returncode == 0, done.stderr
        self._kinds.add(kind)
        self._mounted.append(path)

    def unmount(self, path):
        # Lazily, since the pnpm of a killed `rein` may take a moment to go.
        subprocess.run(["umount", "--lazy", path], check=True)
        self._mounted.remove(path)

    def new_path(self):
        """A free path in memory, which serves under any mount and is quick to flush."""
        if self._memory is None:
            self._memory = self._world.root / "memory"
            self.mount("tmpfs", "none", self._memory)
        self._made += 1
        return self._memory / str(self._made)

    def put_on(self, kind, project):
        """Put a project, as it is now, on one of `KINDS`."""
        if kind == "overlayfs":
            self.layer(project)
        elif kind == "a bind mount":
            self.volume(project / "rein/npm/node_modules")

    def layer(self, folder):
        """As a step of a Docker build: all that is in a folder goes into a lower layer."""
        lower, upper, work = self._copy(folder), self.new_path(), self.new_path()
        upper.mkdir()
        work.mkdir()
        if folder in self._mounted:
            self.unmount(folder)
        layers = f"lowerdir={lower},upperdir={upper},workdir={work},redirect_dir=nofollow"
        self.mount("overlay", "overlay", folder, layers)

    def volume(self, folder):
        """Mount a volume at a folder, with what the folder holds. Returns the volume."""
        folder.mkdir(parents=True, exist_ok=True)
        volume = self._copy(folder)
        self.mount("none", volume, folder, "bind")
        return volume

    def _copy(self, folder):
        return shutil.copytree(folder, self.new_path(), symlinks=True)


class Drive:
    """An ext4 image on a loop device. What was never flushed is not in the image."""

    # No flush but those asked for: none by the clock, and none to cover for a careless rename.
    _OPTIONS = "loop,commit=600,noauto_da_alloc"

    def __init__(self, mounts, folder):
        if not shutil.which("mkfs.ext4"):
            pytest.skip("may not mount ext4: mkfs.ext4 is not installed")
        self._mounts, self.folder, self._image = mounts, folder, mounts.new_path()
        folder.mkdir(parents=True, exist_ok=True)
        layout = ["-b", "1024", "-N", "8192", "-O", "^fast_commit", "-E", "lazy_itable_init=0"]
        command = ["mkfs.ext4", "-q", *layout, "-d", folder, self._image, "16M"]
        subprocess.run(command, check=True, capture_output=True)
        mounts.mount("ext4", self._image, folder, self._OPTIONS)

    def settle(self):
        """Let all that was written be long on the disk."""
        subprocess.run(["sync", "--file-system", self.folder], check=True)

    def tick(self):
        """As ext4 does every five seconds: commit names and sizes, but not new files' content."""
        with open(self.folder / "tick", "wb") as file:
            file.write(os.urandom(8))
            file.flush()
            os.fsync(file.fileno())

    def cut_power(self):
        """Go on from a copy of what has reached the image."""
        old, self._image = self._image, shutil.copyfile(self._image, self._mounts.new_path())
        self._mounts.unmount(self.folder)
        old.unlink()
        self._mounts.mount("ext4", self._image, self.folder, self._OPTIONS)
