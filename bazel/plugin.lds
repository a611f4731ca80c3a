/* A plugin exports one symbol. Anything more would merge with other libraries' inline functions. */
{
  global: myna_plugin;
  local: *;
};
