.keys: &keys |
  cat >hosts <<END
  # the lab
  gpu1,192.0.2.1 ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIFvI02mRWqKMOlTT8SdcBDTo0XjVVngGDZCg0HFfYTtx
  gpu2 ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIFvI02mRWqKMOlTT8SdcBDTo0XjVVngGDZCg0HFfYTtx
  gpu1 ecdsa-sha2-nistp256 AAAAE2VjZHNhLXNoYTItbmlzdHAyNTYAAAAIbmlzdHAyNTYAAABBBNUXb4OcQ0ECZQ4Xw4EkY/zFXKv6zBsLLUXOhWJI9nYMFxtYdcTAKrXqKN5eqpcOO4gB8hGkmTbUSrOCjkhw2/4=
  END
.hashed: &hashed echo '|1|5ZE5w4z2k9xBL7G8pkHFpWCplY8=|FSpnkLbnmj6hGOHTEE2wt+ohw5M= ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIFvI02mRWqKMOlTT8SdcBDTo0XjVVngGDZCg0HFfYTtx' >hosts
a new file:
  with: {path: HERE/hosts, name: gpu1, key: gpu1 ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIFvI02mRWqKMOlTT8SdcBDTo0XjVVngGDZCg0HFfYTtx}
a new host with a port:
  ignore: [host]
  given: *keys
  with: {path: HERE/hosts, host: "[gpu1]:2222", key: "[gpu1]:2222 ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIL2lb19TWIPMq3xvgGK1y9giXKXz9EE8BDKXgYPXjKIL\n"}
a key that is there:
  given: *keys
  with: {path: HERE/hosts, name: GPU2, key: gpu2 ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIFvI02mRWqKMOlTT8SdcBDTo0XjVVngGDZCg0HFfYTtx a comment}
a changed key replaces that of its type:
  given: *keys
  with: {path: HERE/hosts, name: gpu1, key: gpu1 ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIL2lb19TWIPMq3xvgGK1y9giXKXz9EE8BDKXgYPXjKIL}
an authority:
  given: *keys
  with: {path: HERE/hosts, name: gpu9, key: "@cert-authority gpu* ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIL2lb19TWIPMq3xvgGK1y9giXKXz9EE8BDKXgYPXjKIL"}
a hashed key that is there:
  given: *hashed
  with: {path: HERE/hosts, name: gpu1, key: gpu1 ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIFvI02mRWqKMOlTT8SdcBDTo0XjVVngGDZCg0HFfYTtx, hash_host: true}
a hashed key gives way to a plain one:
  given: *hashed
  with: {path: HERE/hosts, name: gpu1, key: gpu1 ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIL2lb19TWIPMq3xvgGK1y9giXKXz9EE8BDKXgYPXjKIL}
one key is removed:
  given: *keys
  with: {path: HERE/hosts, name: gpu1, key: gpu1 ecdsa-sha2-nistp256 AAAAE2VjZHNhLXNoYTItbmlzdHAyNTYAAAAIbmlzdHAyNTYAAABBBNUXb4OcQ0ECZQ4Xw4EkY/zFXKv6zBsLLUXOhWJI9nYMFxtYdcTAKrXqKN5eqpcOO4gB8hGkmTbUSrOCjkhw2/4=, state: absent}
nothing to remove:
  with: {path: HERE/hosts, name: gpu1, state: absent}
no key:
  with: {path: HERE/hosts, name: gpu1}
  says: give the host's
another host's key:
  with: {path: HERE/hosts, name: gpu1, key: gpu2 ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIFvI02mRWqKMOlTT8SdcBDTo0XjVVngGDZCg0HFfYTtx}
  says: is for gpu2, not for gpu1
  ignore: [rc]
