"""The error that a user can put right."""

import errno

DISK_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class UserError(Exception):
    """A problem outside the program. Its message is one line with the cause and the fix."""
