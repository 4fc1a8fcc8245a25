source("../load.R", chdir = TRUE)
local_edition(3, teardown_env())
