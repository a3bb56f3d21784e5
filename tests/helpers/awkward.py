"""Footage as other equipment saves it, written by FFmpeg, pydicom and others."""

import subprocess

import cv2
import numpy as np
import pydicom
from pydicom import uid
from pydicom.encaps import encapsulate

from tests.helpers.small_takes import small_pictures

PATIENT = "Roe^Invented"
DENSITIES = (0, 0, 0, 0.15, 0.25, 0.35, 0.45, 0.55)


def plain_pictures(view=0):
    """Return soft pictures, which lose little when they are compressed or resized."""
    return [cv2.GaussianBlur(picture, (0, 0), 0.8) for picture in small_pictures(view, DENSITIES)]


def ffmpeg(path, pictures, *options, rate=1):
    """Encode pictures with the system's FFmpeg."""
    height, width = pictures[0].shape[:2]
    layout = "bgr24" if pictures[0].dtype == np.uint8 else "bgr48le"
    source = ["-f", "rawvideo", "-pix_fmt", layout, "-s", f"{width}x{height}", "-r", str(rate)]
    command = ["ffmpeg", "-y", "-v", "error", *source, "-i", "-", *map(str, options), path]
    subprocess.run(command, input=np.array(pictures).tobytes(), check=True)
    return path


def write_dicom(path, syntax, pictures, fragments=None, **elements):
    """Write encapsulated `fragments`, or else the pictures themselves."""
    header = pydicom.Dataset()
    header.file_meta = pydicom.FileMetaDataset()
    header.file_meta.TransferSyntaxUID = syntax
    header.SOPClassUID, header.SOPInstanceUID = uid.VideoEndoscopicImageStorage, "2.25.1"
    header.PatientName, header.NumberOfFrames, header.FrameTime = PATIENT, len(pictures), 1000
    header.Rows, header.Columns = pictures[0].shape[:2]
    header.SamplesPerPixel, header.PlanarConfiguration, header.PixelRepresentation = 3, 0, 0
    header.BitsAllocated = header.BitsStored = 8 * pictures[0].itemsize
    header.PhotometricInterpretation = "YBR_FULL_422" if fragments else "RGB"
    header.PixelData = (
        encapsulate(fragments) if fragments else np.array(pictures)[..., ::-1].tobytes()
    )
    header.update(elements)
    header.HighBit = header.BitsStored - 1
    header.save_as(path, enforce_file_format=True)
    return path


def jpegs(pictures):
    return [cv2.imencode(".jpg", picture)[1].tobytes() for picture in pictures]
