"""GStreamer's RTSP server on loopback, run by the system's Python. It prints its port."""

import gi

gi.require_version("Gst", "1.0")
gi.require_version("GstRtspServer", "1.0")
from gi.repository import GLib, Gst, GstRtspServer  # noqa: E402

Gst.init(None)
factory = GstRtspServer.RTSPMediaFactory()
factory.set_launch(
    "videotestsrc is-live=true pattern=checkers-8 ! video/x-raw,format=I420,width=320,height=180,"
    "framerate=20/1 ! x264enc key-int-max=10 tune=zerolatency ! rtph264pay name=pay0 "
    "audiotestsrc is-live=true ! alawenc ! rtppcmapay name=pay1"
)
server = GstRtspServer.RTSPServer(address="127.0.0.1", service="0")
server.get_mount_points().add_factory("/cam", factory)
role, token = "user", GstRtspServer.RTSPToken()
token.set_string("media.factory.role", role)
permissions = GstRtspServer.RTSPPermissions()
for name in ("access", "construct"):
    permissions.add_permission_for_role(role, f"media.factory.{name}", True)
factory.set_permissions(permissions)
auth = GstRtspServer.RTSPAuth()
auth.add_basic(auth.make_basic("admin", "s3cr3t#/?%@"), token)
server.set_auth(auth)
server.attach(None)
print(server.get_bound_port(), flush=True)
GLib.MainLoop().run()
