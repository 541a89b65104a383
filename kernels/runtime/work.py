"""What is submitted to a stream, apart from how it runs."""

import attrs


@attrs.frozen(eq=False)
class Work:
    """The base of `Task`, and all that an error needs of one. `str()` names it in messages.

    Work that is `lazy` stays queued until something waits for its stream.
    """

    lazy: bool = attrs.field(default=False, kw_only=True)
