"""Prints the replies of one round of commands, and then "round", until STOP_FILE exists."""

import os

import redis


def run_round(client: redis.Redis) -> list[int | str]:
    replies: list[int | str] = [client.incr("ids")]
    assert client.expire("ids", 60)
    for is_transaction in (False, True):
        replies += client.pipeline(transaction=is_transaction).incr("ids").incr("ids").execute()
    return replies + [number.decode() for number in client.execute_command("NUMERO.RESERVE", "ids", "COUNT", 2)]


connection = redis.from_url(os.environ["REDIS_URL"])
while not os.path.exists(os.environ["STOP_FILE"]):
    print(*run_round(connection), "round", sep="\n", flush=True)
