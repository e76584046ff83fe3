"""The command review."""

import argparse
import signal
import threading
from contextlib import suppress
from functools import partial

from ..atomic import is_stream
from ..batch.review import DOUBTFUL
from ..images.finding import has_image_suffix
from ..products.rendering import Cutout
from .files import add_cutout_command
from .options import Commands, make_detector, report
from .runs import account, plan_folder, render_requests, wishes_of, work_of
from .streams import file_name


def add_commands(commands: Commands) -> None:
    parser = add_cutout_command(commands, "review", "check and mend a folder's cut-outs in a browser")
    add = parser.add_argument_group("page").add_argument
    add("--port", type=int, default=0, metavar="N", help="on this machine alone; default: a free one")
    add("--no-browser", action="store_true", help="only print the page's address")
    parser.set_defaults(run=_run)


def _run(options: argparse.Namespace) -> int:
    import webbrowser

    from ..server.listening import Listener
    from ..server.review.app import create_review_app
    from ..server.review.desk import Desk
    from ..server.review.folder import Folder

    output = file_name(options.output)
    if is_stream(output) or (has_image_suffix(output) and not output.is_dir()):
        raise ValueError(f"review needs a folder for -o, such as out/, not {output}")
    doubtful = DOUBTFUL if options.review_below is None else options.review_below
    if not options.review:
        options.review_below = None  # the page uses it even if no list is written
    with Listener(port=options.port) as listener:
        home, routes, _ = plan_folder(options, output)
        work = work_of(options, threads=1)  # as `cutout` does, for the same bytes
        wishes = wishes_of(options, work, options.overwrite)
        folder = Folder(home, routes, wishes, partial(render_requests, options, work))
        plain = work.task == Cutout() and not options.sizes and options.format in (None, "png")
        app = create_review_app(Desk(folder, make_detector(options), plain), doubtful)
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the last mend is saved
        with folder, suppress(KeyboardInterrupt):
            print(listener.address, flush=True)
            if not options.quiet:
                report(f"{len(folder.items)} photos are at that address; Ctrl-C stops")
            if not options.no_browser:  # a text browser would not return until it is closed
                threading.Thread(target=webbrowser.open, args=[listener.address], daemon=True).start()
            listener.run(app)
    options.quiet = True  # or the hints just made would be reported as those of earlier runs
    account(options, folder.outcomes())
    return int(any(item.status == "unsaved" for item in folder.items))
