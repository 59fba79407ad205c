import os


def import_path(first):
    """A child process's PYTHONPATH. It keeps ours, which may be where the dependencies are."""
    return os.pathsep.join(filter(None, (str(first), os.environ.get("PYTHONPATH"))))
