import asyncio

from mcp_bridge.large_requests import Room
from mcp_bridge.wire import LARGE_BYTES, MAX_BYTES


async def settle():
    for _ in range(10):
        await asyncio.sleep(0)


def test_large_requests_share_the_room_in_order_and_small_ones_pass():
    async def story():
        room, inside = Room(), set()

        async def stay(name, size):
            async with room.taking(size):
                inside.add(name)
                await asyncio.Event().wait()

        async def end(name):
            tasks[name].cancel()
            inside.discard(name)
            await settle()

        third = MAX_BYTES // 3
        sizes = {
            "a": third,
            "b": third,
            "over": MAX_BYTES + 1,
            "gone": third,
            "c": third,
            "small": LARGE_BYTES,
        }
        tasks = {name: asyncio.create_task(stay(name, size)) for name, size in sizes.items()}
        await end("gone")
        assert inside == {"a", "b", "small"}
        await end("a")
        assert inside == {"b", "small"}
        await end("b")
        assert inside == {"over", "small"}
        await end("over")
        assert inside == {"c", "small"}

    asyncio.run(story())
