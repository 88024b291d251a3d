"""The error that a user can put right."""

import errno

DISK_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
DISK_FULL_ADVICE = "the disk is full; free some space and run again"


class UserError(Exception):
    """A problem outside the program. Its message is one line with the cause and the fix."""
