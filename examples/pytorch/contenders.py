"""Processes that differ in their environment, such as in whether the shim is preloaded."""

import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor
from unittest import mock


def process(**environment: object) -> ProcessPoolExecutor:
    with mock.patch.dict(os.environ, {name: str(value) for name, value in environment.items()}):
        pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
        pool.submit(int)  # which starts it
    return pool
