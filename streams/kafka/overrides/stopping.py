"""aiokafka's consumer can raise the cancellation of its own tasks as it stops, or wait for them for ever."""

import asyncio

from aiokafka import AIOKafkaConsumer


async def stop_consumer(consumer: AIOKafkaConsumer) -> None:
    await asyncio.wait([stopping := asyncio.create_task(consumer.stop())], timeout=2)
    stopping.cancel()
    await consumer._client.close()
