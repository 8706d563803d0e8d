- hosts: node
  gather_facts: false
  vars:
    sealed: "{{ 'the text' | vault('opener', salt='grain') }}"
  tasks:
    - copy:
        dest: "{{ out }}/seen"
        content: |
          {{ lookup('ini', 'data', file='lab.ini') }} {{ q('ini', 'absent', file='lab.ini') }}
          {{ q('ini', 'card\d section=gpu nodes file=lab.ini re=true', interpolation=false) }}
          {{ q('ini', 'card1', 'Card1', 'share', section='gpu nodes', file='lab.ini', default='none', case_sensitive=true, interpolation=false) }}
          {{ lookup('ini', 'heap.size', type='properties', file='app.properties') }}
          {{ q('ini', 'a', section='absent', file='lab.ini', errors='ignore') }}
          {{ lookup('csvfile', 'g1') }} {{ lookup('csvfile', 'van rossum file=users.csv delimiter=,') }}
          {{ q('csvfile', '1001', '7', file='users.csv', delimiter=',', keycol=1, col=2, default='nobody') }}
          {{ q('csvfile', 'g9') }} {{ q('csvfile', 'g1', col=5, errors='ignore') }}
          {{ q('inventory_hostnames', 'gpu:!old') }} {{ q('inventory_hostnames', 'old', 'no*', 'empty') }}
          {{ q('random_choice', 'only') }} {{ q('random_choice') }} {{ q('unvault', 'app.properties') }}
          {{ lookup('password', '/dev/null seed=one') }} {{ lookup('password', '/dev/null', seed=7, length='6') }}
          {{ lookup('password', '/dev/null chars=digits,,,xy length=30 seed=two') }}
          {{ lookup('password', '/dev/null', chars=['punctuation'], seed='three') }}
          {{ lookup('password', 'old password') }} {{ lookup('password', 'old password encrypt=sha256_crypt') }}
          {{ 'word' | password_hash('bcrypt', 'a' * 22, rounds=4, ident='2y') }}
          {{ 'word' | password_hash('yescrypt', 'a' * 16) }}
          {{ sealed }}
          {{ sealed | unvault('opener') }} {{ 'open' | unvault('opener') }} {{ sealed is vault_encrypted }}
          {{ 'C:\lab\a.txt' | win_basename }} {{ 'C:\lab\a.txt' | win_dirname }} {{ 'C:\lab' | win_splitdrive }}
          {{ ['a', 'urn:a:b', 'file:///a', 'ftp://a', 3] | select('url') }} {{ 'urn:a:b' is urn }} {{ 'ftp://a' is uri(['http']) }}
          {{ 27 | root(3) }} {{ {'timedout': {'period': 3} } is timedout }} {{ {} is timedout }} {{ 'nan' | float is nan }}
