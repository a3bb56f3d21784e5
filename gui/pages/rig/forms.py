"""Forms for the tables of a rig file. They gather values, and `hardware.rig` judges them."""

import re
import shlex
from collections.abc import Sequence
from typing import Any, get_args

from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QFormLayout,
    QGroupBox,
    QLineEdit,
    QSpinBox,
    QWidget,
)

from gui.widgets.basics import choice, ignore_wheel, refill
from hardware.cameras.discovery import Device
from hardware.drivers.names import DRIVER_NAMES, PROFILE_NAMES
from hardware.rig import DRIVER_KEYS, SIMULATED, CameraConfig, OutputConfig

_NONE, _AS_IS, _OWN = "none", "as the camera has it", "from the rig file"
_NAMES = {"driver": DRIVER_NAMES, "profile": PROFILE_NAMES}


def _options(model: type[CameraConfig | OutputConfig], key: str) -> list[str]:
    return list(get_args(model.model_fields[key].annotation))


def _words(command: str) -> list[str]:
    """Split a command at spaces outside quotes. Backslashes stay, for Windows paths."""
    return [
        word[1:-1] if word[0] in "'\"" else word
        for word in re.findall(r"'[^']*'|\"[^\"]*\"|[^\s'\"]+", command)
    ]


class _Form(QGroupBox):
    def __init__(self, title: str, fields: dict[str, tuple[str, QWidget]]) -> None:
        super().__init__(title)
        self.form = QFormLayout(self)
        self.form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self.fields: dict[str, Any] = {key: widget for key, (_, widget) in fields.items()}
        self._loaded: dict[str, Any] = {}
        self._identities: dict[str, str] = {}
        """What a rig file calls each device, by what the lists call it."""
        for caption, widget in fields.values():
            self.form.addRow(caption, ignore_wheel(widget))

    def _list_devices(self, lists: dict[str, list[str]], devices: Sequence[Device]) -> None:
        """Fill some lists with the devices' names, after the other entries that each has."""
        chosen = {key: self._text(key) for key in lists}
        self._identities = {}
        for device in devices:
            twin = f" #{len(self._identities) + 1}" if device.label in self._identities else ""
            self._identities[device.label + twin] = device.identity
        for key, others in lists.items():
            refill(self.fields[key], [*others, *self._identities])
            self._set_text(key, chosen[key])

    def _text(self, key: str) -> str:
        text: str = self.fields[key].currentText().strip()
        keys = {name: short for short, name in _NAMES.get(key, {}).items()}
        return (keys or self._identities).get(text, text)

    def _set_text(self, key: str, value: str) -> None:
        labels = (name for name, identity in self._identities.items() if identity == value)
        self.fields[key].setCurrentText(next(labels, _NAMES.get(key, {}).get(value, value)))

    def _show_only(self, keys: set[str]) -> None:
        for key, widget in self.fields.items():
            self.form.setRowVisible(widget, key in keys)


class CameraForm(_Form):
    """The `[camera]` table. Keys that it has no field for are kept as they were loaded."""

    def __init__(self) -> None:
        super().__init__(
            "Camera",
            {
                "source": ("Source", choice([SIMULATED], editable=True)),
                "command": ("Command", QLineEdit(placeholderText="a program that writes video")),
                "view": ("Scene", choice(_options(CameraConfig, "view"))),
                "smoke": ("Smoke", choice(_options(CameraConfig, "smoke"))),
                "stereo": (
                    "Stereo",
                    choice([_NONE, "two cameras", "side-by-side", "top-bottom", "interleaved"]),
                ),
                "right": ("Right eye", choice(editable=True)),
                "right_command": ("Its command", QLineEdit()),
                "swap_eyes": ("", QCheckBox("Swap the eyes")),
                "size": (
                    "Size",
                    choice(
                        [_AS_IS, "1920x1080", "1280x1024", "1280x720", "640x480"], editable=True
                    ),
                ),
                "fps": ("Frame rate", choice([_AS_IS, "60", "30", "25", "15"], editable=True)),
                "format": ("Format", choice([_AS_IS, "mjpeg", "yuyv422", "h264"], editable=True)),
                "lock": ("", QCheckBox("Lock exposure, white balance and focus")),
            },
        )
        self.fields["source"].setToolTip(
            "Pick a camera, or type an rtsp:// address or the path of a video to replay."
        )
        for key in ("source", "stereo", "right"):
            self.fields[key].currentTextChanged.connect(self._arrange)

    def offer(self, cameras: Sequence[Device]) -> None:
        """List the cameras that are plugged in."""
        self._list_devices({"source": [SIMULATED, "pipe"], "right": ["pipe"]}, cameras)

    def load(self, camera: CameraConfig) -> None:
        """Show a table."""
        self._loaded = camera.model_dump(exclude_unset=True)
        size = camera.size and "{}x{}".format(*camera.size)
        texts = {
            "source": camera.source,
            "view": camera.view,
            "smoke": camera.smoke,
            "stereo": "two cameras" if camera.right else camera.stereo or _NONE,
            "right": camera.right or "",
            "size": size or _AS_IS,
            "fps": f"{camera.fps:g}" if camera.fps else _AS_IS,
            "format": camera.format or _AS_IS,
        }
        for key, text in texts.items():
            self._set_text(key, text)
        self.fields["swap_eyes"].setChecked(camera.swap_eyes)
        self.fields["command"].setText(shlex.join(camera.command))
        self.fields["right_command"].setText(shlex.join(camera.right_command))
        self.fields["lock"].setChecked(camera.lock)
        self._arrange()

    def table(self) -> dict[str, Any]:
        """Return what the form says."""
        table = {key: value for key, value in self._loaded.items() if key not in self.fields}
        for key in self._relevant():
            widget = self.fields[key]
            if isinstance(widget, QLineEdit):
                table[key] = _words(widget.text())
                continue
            value = widget.isChecked() if isinstance(widget, QCheckBox) else self._text(key)
            if value not in (_NONE, _AS_IS, "two cameras"):
                table[key] = (
                    str(value).lower().replace("×", "x").split("x") if key == "size" else value
                )
        if self._text("stereo") == "two cameras":
            table.setdefault("right", SIMULATED)  # It is refused, and never saved as one camera.
        return table

    def _relevant(self) -> set[str]:
        if self.fields["source"].currentText().strip() == SIMULATED:
            return {"source", "view", "smoke", "size", "fps", "stereo"}
        stereo = self.fields["stereo"].currentText()
        eyes = {"right"} if stereo == "two cameras" else set()
        for source, command in (("source", "command"), ("right", "right_command")):
            if self.fields[source].currentText() == "pipe" and source in {"source", *eyes}:
                eyes.add(command)
        return {"source", "stereo", "size", "fps", "format", "lock", *eyes} | (
            {"swap_eyes"} if stereo != _NONE else set()
        )

    def _arrange(self) -> None:
        self._show_only(self._relevant())


class OutputForm(_Form):
    """The `[fog]` or `[suction]` table. It shows the keys that its driver takes."""

    def __init__(self, title: str, optional: bool) -> None:
        super().__init__(
            title,
            {
                "driver": (
                    "Device",
                    choice([*([_NONE] if optional else []), *DRIVER_NAMES.values()]),
                ),
                "port": ("Port", choice(editable=True)),
                "host": ("Host", QLineEdit(placeholderText="the node's IP address")),
                "universe": ("Universe", QLineEdit(placeholderText="the first")),
                "profile": ("Machine", choice(PROFILE_NAMES.values())),
                "channel": ("Channel", QSpinBox(minimum=1, maximum=512)),
                "unit": ("Unit", QSpinBox(minimum=1, maximum=247)),
                "baud": ("Baud", QLineEdit(placeholderText="the usual")),
                "parity": ("Parity", choice(_options(OutputConfig, "parity"))),
                "on": ("On string", QLineEdit(placeholderText=r"such as ON\n")),
                "off": ("Off string", QLineEdit(placeholderText=r"such as OFF\n")),
                "greeting": ("Greeting", QLineEdit(placeholderText="what it says when ready")),
            },
        )
        self.fields["driver"].currentTextChanged.connect(lambda: self._show_only(self._relevant()))

    def offer(self, ports: Sequence[Device]) -> None:
        """List the serial ports."""
        self._list_devices({"port": []}, ports)

    def load(self, output: OutputConfig | None) -> None:
        """Show a table."""
        self._loaded = (output or OutputConfig(driver=SIMULATED)).model_dump()
        own = not isinstance(self._loaded["profile"], str)
        refill(self.fields["profile"], [*PROFILE_NAMES.values(), *([_OWN] if own else [])])
        for key, widget in self.fields.items():
            value = _OWN if key == "profile" and own else self._loaded[key]
            if isinstance(widget, QSpinBox):
                widget.setValue(int(value))
            elif isinstance(widget, QComboBox):
                self._set_text(key, _NONE if key == "driver" and not output else value)
            else:
                widget.setText(
                    "" if value is None else str(value).encode("unicode_escape").decode()
                )
        self._show_only(self._relevant())

    def table(self) -> dict[str, Any] | None:
        """Return what the form says, or None for no such output."""
        table = {}
        for key in self._relevant():
            widget = self.fields[key]
            text = self._text(key) if isinstance(widget, QComboBox) else widget.text()
            if key in ("on", "off", "greeting"):
                table[key] = text.encode("raw_unicode_escape").decode("unicode_escape", "replace")
            elif text.strip():
                table[key] = self._loaded[key] if text == _OWN else text.strip()
        return None if table["driver"] == _NONE else table

    def _relevant(self) -> set[str]:
        return {"driver"}.union(*DRIVER_KEYS.get(self._text("driver"), ()))
