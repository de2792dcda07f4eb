# Every error code. Each result repeats those that it can carry, with the same numbers.

uint16 NONE=0
uint16 UNKNOWN=1  # a fault in CLAMP itself; see the node's log
uint16 INVALID_INPUT=2  # the request is malformed
uint16 NOT_ACTIVE=3  # the node is not in its active state
uint16 BUSY=4  # it is serving other requests; try again
uint16 TIMEOUT=5  # time ran out, which proves nothing
uint16 CANCELED=6  # canceled, or stopped
uint16 REFUSED=7  # acting would be a guess
uint16 NO_PLAN=8  # proved impossible
uint16 NO_SCENE=9  # no problem or scene was given, and none was published recently
uint16 INVALID_PLAN=10  # a step cannot be done, or the goal is not reached
uint16 CAMERA_ERROR=11  # a stream is missing, stale or mismatched
uint16 SETUP_ERROR=12  # a model or device is unusable
uint16 PEER_LOST=13  # a node that it relies on is not answering
uint16 EXECUTION_FAILED=14  # the arm could not do it
uint16 ARM_FAULT=15  # the arm is halted until it is reset
