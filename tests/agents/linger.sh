# On a busy machine, Qwen Code can see a command end before it has read the output, and then drops that.
trap 'sleep 0.2' EXIT
