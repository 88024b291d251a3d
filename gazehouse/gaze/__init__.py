"""From samples to fixations, visits, transitions and metrics."""
