"""What people call the devices that a rig file names by a short key."""

DRIVER_NAMES = {
    "simulated": "Simulated",
    "manual": "By hand, with its own remote control",
    "enttec-pro": "Enttec DMX USB Pro, or a compatible",
    "open-dmx": "Enttec Open DMX, or a bare FTDI cable",
    "artnet": "Art-Net node",
    "sacn": "sACN (E1.31) node",
    "modbus": "Modbus RTU relay",
    "waveshare": "Waveshare Modbus relay",
    "dtr": "Relay on a serial port's DTR line",
    "rts": "Relay on a serial port's RTS line",
    "strings": "Arduino, or any device that takes text",
    "lcus": "LCUS USB relay board (CH340)",
    "kmtronic": "KMtronic USB relay board",
    "numato": "Numato USB relay board",
}
PROFILE_NAMES = {
    "dimmer": "Any machine with one channel for its output",
    "switch": "Any machine that is only on or off",
    "antari-z1200": "Antari Z-1200",
    "antari-z1500": "Antari Z-1500",
    "antari-z3000": "Antari Z-3000",
    "antari-z1520": "Antari Z-1520",
    "chauvet-hurricane-1600": "Chauvet Hurricane 1600",
    "chauvet-hurricane-1800-flex": "Chauvet Hurricane 1800 Flex",
    "adj-fog-fury-jett-pro": "ADJ Fog Fury Jett Pro",
    "stairville-af-180": "Stairville AF-180",
    "mdg-atme": "MDG ATMe",
}
