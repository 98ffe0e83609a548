"""Builds the reader: labels teach a large network, whose answers on much more text teach a small one."""
