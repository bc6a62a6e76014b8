# Joins the files that `run` leaves into one table. What ran on the CPU goes by processor time, and
# what ran on a GPU by the clock.
{
  label = FILENAME
  gsub(/.*\/|\.tsv$/, "", label)
  rate[label, $1] = label ~ /^(virtual|tenfold|oclgrind)$/ ? $3 : $2
  memory[label, $1] = $4
}

function shown(value) { return value ? sprintf(value < 1 ? "%.2g" : value < 100 ? "%.1f" : "%.0f", value) : "" }

# How many times faster the virtual GPU is. It also counts towards the column's geometric mean.
function ratio(column, name, other) {
  if (!other || !rate["virtual", name]) return ""
  logs[column] += log(rate["virtual", name] / other)
  ++counts[column]
  return shown(rate["virtual", name] / other)
}

function mean(column) { return counts[column] ? shown(exp(logs[column] / counts[column])) : "" }

END {
  print "| Kernel | warpfuzz | GPU | memcheck | racecheck | initcheck | synccheck | Oclgrind |" \
        " Times the GPU | Times the four tools | Times Oclgrind | Time, memory at 10x |"
  print "|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|"
  columns = split("virtual gpu memcheck racecheck initcheck synccheck oclgrind", labels)
  rows = split(names, kernels)
  for (row = 1; row <= rows; ++row) {
    name = kernels[row]
    printf "| %s |", name
    seconds = 0
    for (column = 1; column <= columns; ++column) {
      value = rate[labels[column], name]
      printf " %s |", shown(value)
      if (labels[column] ~ /check$/ && value) seconds += 1 / value
    }
    growth = ""
    if (rate["tenfold", name]) {
      growth = shown(rate["virtual", name] / rate["tenfold", name]) ", " \
               shown(memory["tenfold", name] / memory["virtual", name])
    }
    printf " %s | %s | %s | %s |\n", ratio("gpu", name, rate["gpu", name]),
           ratio("tools", name, seconds ? 1 / seconds : 0),
           ratio("oclgrind", name, rate["oclgrind", name]), growth
  }
  printf "| Geometric mean | | | | | | | | %s | %s | %s | |\n", mean("gpu"), mean("tools"), mean("oclgrind")
}
