import asyncio
import uuid

from streams.settings import Settings
from streams.state.connection import AsyncState, State, connect, connect_async
from streams.state.keys import RedisKeys
from streams.state.ledger import Ledger, LedgerEntry, read_corpus, read_counts

# Users' servers hold such bytes. If a test of them fails, change the code or raise FORMAT; never change them.
FORMAT_1 = bytes.fromhex(
    "0000001b0000004d9393cf0000019de504f2c00229a2656e81a8666f6f64096261640197a4656e2d31a2656ea463616665aa323032362d30"
    "352d3031a42061312d86a16e01a540656e2d3101a361312d01a17201a173ccf0a361312acd01689196a26131a12d001192040891930d10c2"
    "28b52ffd208cc5030042081b1e6045d518f0c390bc01b95922a2b51ac512041c706c13546c81a882a0000115c3ac2893a0c9b62f0b2e355d"
    "a9cf5755067c113d52ae42df03e42020472141927185d87e099e50b0cdf6ad4e36e3902efb0eac4418524ec68a22c7d0e730be01badf39be"
    "d8143e2903d036150200271123e4821005"
)


class Book:
    """A ledger in a fresh key space, driven from synchronous tests."""

    def __init__(self, redis_url, **limits):
        self.settings, self.limits = Settings(redis=redis_url), limits
        self.keys = RedisKeys(uuid.uuid4().hex)
        self.redis = connect(self.settings)
        self.state = State(self.redis, self.keys)

    def write(self, step):
        async def run():
            async with connect_async(self.settings) as redis:
                return await step(Ledger(AsyncState(redis, self.keys), **self.limits))

        return asyncio.run(run())

    def apply(self, *changes):
        return self.write(lambda ledger: ledger.apply(changes)).latest

    def counts(self, lang="en"):
        return read_counts(self.state, lang)

    def corpus(self, lang="en"):
        return sorted(read_corpus(self.state, lang))

    def stored(self, review_id):
        return LedgerEntry.decode(self.redis.get(self.keys.review(review_id)))

    def total(self, name="reviews"):
        return int(self.redis.hget(self.keys.totals, name) or 0)
