"""The one error that users are meant to read."""


class InputError(ValueError):
    """Data or settings that cannot be used. The message names the cause and, if any, the fix.

    The app and the command line show the message as plain text, without a traceback.
    """
