include(pytest)
muster_add_pytests(cli MUSTER_BIN=$<TARGET_FILE:muster-cli>)
