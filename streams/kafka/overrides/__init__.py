"""Every place where Faust or aiokafka is changed, or reached by a private name.

Here an attribute or a method that begins with an underscore is always the library's. tests/streams/test_overrides.py
lists them all, and fails when an upgrade moves one.
"""
