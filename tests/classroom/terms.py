"""Random terms, played against a plain model of who handed in what. All people and work are made up.

The model writes the downloads and sheets as each LMS does. Every upload is worth its own number of points,
so a grade tells which upload it came from.
"""

import csv
import io
import random
import re
from collections import Counter
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from zipfile import ZipFile
from zoneinfo import ZoneInfo

from autograder.classroom.course import open_course
from autograder.classroom.deadlines import read_deadlines
from autograder.classroom.gradebook.results import Result, load_results
from autograder.classroom.grading.exporting import export_sheet
from autograder.classroom.grading.pipeline import run_pipeline
from autograder.classroom.grading.request import Request
from autograder.classroom.intake.counting import Rules
from autograder.classroom.intake.facts import FORMAT, Facts
from autograder.classroom.intake.importing import Importer
from autograder.classroom.intake.rosters import add_sheet, students_of, worksheet_assignment
from autograder.classroom.intake.term import derive
from autograder.classroom.lms.columns import grade_column
from autograder.classroom.lms.export import fill_sheet
from autograder.classroom.lms.sheets import read_sheet
from autograder.classroom.times import days_late
from autograder.files import digest
from tests import sample_class as sample

KINDS = ("canvas", "moodle", "moodle teams", "blackboard", "brightspace", "folders", "sections", "files")
MOST, ZONE = 1000, "Europe/Paris"
DUE = {"ps1": datetime(2031, 3, 29, 17), "ps2": datetime(2031, 10, 25, 17)}  # the clocks change a day later
NAMES = [
    *(
        "Ada Quill",
        "Wei Wang",
        "Wang Wei",
        "Pat O'Dell",
        "रीना शर्मा",
        "रानी शर्मा",
        "Zoë van_der Berg",
        "李 明",
    ),
    *(
        "Zoe van der Burg",
        "Ana Ruiz 2",
        "Jo Smith-Late",
        "Иван Петров",
        "Bo & Marsh",
        "محمد علي",
        "Émile Roux Jr.",
    ),
]
LOGINS = [
    "ana",
    "a_lee",
    "b_lee",
    "team-1",
    "team-2",
    "रीना",
    "रानी",
    "s2031_10_15",
    "o'dell",
    "o_dell",
    "wei.w",
]
GROUPS = ["Team_1", "Team 3", "Lab 1: Foxes", "Bo's crew", "R&D", "Ada Quill", "第一组"]
FILES = ["{}.ipynb", "{}.ipynb", "{} (1).ipynb", "my_2031_10_15.ipynb", "final - v2.ipynb"]


def make_class(root):
    (root / "nbgrader_config.py").write_text(
        f"{sample.CONFIG}c.CourseGrade.timezone = {ZONE!r}\nc.CourseGrade.late_percent_per_day = 10\n"
        f"c.CourseGrade.due = { ({name: str(due) for name, due in DUE.items()}) }\n"
        "c.AssignLatePenalties.plugin_class = 'autograder.classroom.deadlines.PercentPerDay'\n",
        encoding="utf-8",
    )
    for name in DUE:
        cells = [
            sample.answer(name, f"def {name}():\n    return 1"),
            sample.graded(f"t{name}", MOST, f"{name}()"),
        ]
        sample.release(root, name, {name: cells})
    return root


@dataclass(frozen=True)
class Person:
    number: int
    name: str
    login: str
    group: str

    def participant(self, assignment):
        return self.number + 20 * list(DUE).index(assignment)  # low, so that they meet the groups' ids


@dataclass(frozen=True)
class Upload:
    by: Person
    assignment: str
    time: datetime  # on the clock of the class
    points: int
    file: str
    damaged: bool
    with_last_weeks: bool

    @property
    def days_late(self):
        due, days = DUE[self.assignment], 0
        while due + timedelta(days=days) < self.time:
            days += 1
        return days


@dataclass
class Model:
    root: object
    chance: random.Random
    kind: str
    clean: bool
    uploads: list = field(default_factory=list)
    downloads: list = field(default_factory=list)  # (assignment, uploads in it, zip, sheet)

    def __post_init__(self):
        chance, size = self.chance, self.chance.randint(3, 7)
        self.lms = self.kind.split()[0]
        self.with_sheets = self.clean or chance.random() < 0.6
        is_by_name = self.kind == "brightspace"  # elsewhere an id or a mail address tells namesakes apart
        names = chance.sample(NAMES, size)
        if not (self.clean and is_by_name) and chance.random() < 0.5:
            names[1] = names[0]
        groups = chance.sample(GROUPS, 3)
        self.people = [
            Person(n + 1, name, login, groups[n % 3] * (self.kind == "moodle teams"))
            for n, (name, login) in enumerate(zip(names, chance.sample(LOGINS, size), strict=True))
        ]
        self.points = iter(chance.sample(range(100, MOST), 200))
        self.clock = {name: due - timedelta(hours=30) for name, due in DUE.items()}
        self.stamped = self.kind != "files" and (self.clean or chance.random() < 0.6)

    def owner(self, person):
        return person.group or person

    def hand_in(self, person, assignment):
        chance = self.chance
        is_again = any(
            (self.owner(u.by), u.assignment) == (self.owner(person), assignment) for u in self.uploads
        )
        if self.clean and is_again and self.kind == "files":
            return  # nothing would tell their order
        self.clock[assignment] += timedelta(
            minutes=chance.randint(1, 20 if self.clean and self.lms == "canvas" else 600)
        )
        if self.clock[assignment].hour == 2:  # an hour that is skipped in March, and comes twice in October
            self.clock[assignment] += timedelta(hours=1)
        file = chance.choice(FILES if self.kind not in ("files", "sections") else FILES[:3]).format(
            assignment
        )
        odd = [not self.clean and chance.random() < 0.12 for _ in "ab"]
        with_last_weeks = odd[1] and assignment == "ps2"
        self.uploads.append(
            Upload(
                person, assignment, self.clock[assignment], next(self.points), file, odd[0], with_last_weeks
            )
        )

    def download(self, assignment, folder):
        """Blackboard and Brightspace hold every attempt, and the others only the latest."""
        uploads = [each for each in self.uploads if each.assignment == assignment]
        latest = {self.owner(each.by): each for each in uploads}
        uploads = uploads if self.lms in ("blackboard", "brightspace") else list(latest.values())
        files = {"index.html": b"<html>"} if self.lms == "brightspace" else {}
        for each in uploads:
            work = self.notebook(assignment, each.points)
            files[self.path(each, each.file, 0)] = work[:50] + b"%d" % each.points if each.damaged else work
            if each.with_last_weeks:
                files[self.path(each, "ps1.ipynb", 1)] = self.notebook("ps1", each.points % 90 + 1)
            if self.kind in ("folders", "sections") and self.stamped:
                files[self.path(each, "timestamp.txt", 0)] = self.typed(each.time).encode()
        stem = folder / f"download{len(self.downloads)}"
        sheet = stem.with_suffix(".csv") if self.lms in ("canvas", "moodle", "brightspace") else None
        if sheet:
            text = io.StringIO()
            csv.writer(text).writerows(getattr(self, f"{self.lms}_sheet")(assignment, latest))
            sheet.write_bytes(text.getvalue().encode())
        self.downloads.append((assignment, uploads, sample.zipped(stem.with_suffix(".zip"), files), sheet))

    def notebook(self, assignment, points):
        work = sample.Work(self.root, f"{assignment}/{assignment}")
        return bytes(work.write(assignment, f"def {assignment}():\n    return {points}"))

    def typed(self, time):
        away = time.replace(tzinfo=ZoneInfo(ZONE)).astimezone(ZoneInfo("America/Los_Angeles"))
        return (f"{time:%Y-%m-%d %H:%M}", f"{away:%Y-%m-%d %H:%M %z}", f"{time:%d %B %Y, %I:%M %p}")[
            time.minute % 3
        ]

    def path(self, upload, file, extra):
        person, time = upload.by, upload.time
        name = re.sub(r"[':&]", "", person.group or person.name).replace("_", " ")
        serial = 7000 + 2 * self.uploads.index(upload) + extra
        squeezed = re.sub(r"\W", "", person.name.lower()) + "_LATE" * bool(upload.days_late)
        number = GROUPS.index(person.group) + 1 if person.group else person.participant(upload.assignment)
        clock = f"{time:%b} {time.day}, {time.year} {time.hour % 12 or 12}{time:%M %p}"
        return {
            "canvas": f"{squeezed}_{300 + person.number}_{serial}_{file}",
            "moodle": f"{name}_{number}_assignsubmission_file{'/_'[len(self.people) % 2]}{file}",
            "blackboard": f"Set 1_{person.login}_attempt_{time:%Y-%m-%d-%H-%M-%S}_{file}",
            "brightspace": f"{40200 + person.number}-7310 - {person.name} - {clock}/{file}",
            "folders": f"{person.login}/{file}",
            "sections": f"{('am', 'pm')[person.number % 2]}/{person.login}/{file}",
            "files": f"{person.login}_{file}",
        }[self.lms]

    def canvas_sheet(self, assignment, latest):
        yield "Student", "ID", "SIS Login ID", "Section", "Midterm exam (6)", "ps1 (7)", "ps2 (8)"
        yield "Points Possible", "", "", "", 50, MOST, MOST
        for each in self.people:
            yield ", ".join(each.name.rsplit(" ", 1)[::-1]), 300 + each.number, each.login, "A", 40, "", ""

    def moodle_sheet(self, assignment, latest):
        yield (
            "Identifier",
            "Full name",
            "Email address",
            "Group",
            "Grade",
            "Maximum Grade",
            "Last modified (submission)",
        )
        for each in self.people:
            upload = latest.get(self.owner(each))
            time = f"{upload.time:%A, %d %B %Y, %I:%M %p}" if upload else "-"
            mail = f"s{each.number}@example.org"
            yield (
                f"Participant {each.participant(assignment)}",
                each.name,
                mail,
                each.group,
                "",
                f"{MOST}.00",
                time,
            )

    def brightspace_sheet(self, assignment, latest):
        columns = (f"{name} Points Grade <Numeric MaxPoints:{MOST} Weight:5>" for name in DUE)
        yield "OrgDefinedId", "Username", "Last Name", "First Name", *columns, "End-of-Line Indicator"
        for each in self.people:
            yield f"#00{each.number}", f"#{each.login}", *each.name.rsplit(" ", 1)[::-1], "", "", "#"

    def sent_last_weeks(self, person, assignment):
        own = [each for each in self.uploads if self.owner(each.by) == self.owner(person)]
        return assignment == "ps1" and any(each.with_last_weeks for each in own)

    def grade(self, person, assignment, given):
        """Of the latest readable upload that the grader was given. It is None if there is none."""
        seen = [u for name, some, *_ in given if name == assignment for u in some if not u.damaged]
        own = [each for each in seen if self.owner(each.by) == self.owner(person)]
        if not own:
            return None
        last = max(own, key=lambda each: each.time)
        is_timed = self.lms not in ("folders", "sections", "files") or self.stamped
        return round(last.points * max(0, 1 - last.days_late * is_timed / 10), 2)


class Deriving:
    """The real names, intake, sheets and export, with each notebook's points read instead of run."""

    def __init__(self, root, assignments):
        self.assignments, self.facts, self.points = assignments, Facts(FORMAT), {}
        self.rules = Rules(ZoneInfo(ZONE), read_deadlines(open_course(root).settings).due)

    def derive(self):
        term = derive(self.facts, {}, self.rules)
        self.facts.ids = dict(term.people.ids)
        return term

    def keep(self, content):
        found = re.search(rb"return (\d+)", content)
        self.points[digest(content)] = found and int(found[1])

    def grade(self, download, sheet):
        importer = Importer(self.facts, self.assignments, self.derive)
        importer.add([download], sheet and read_sheet(sheet), self.keep)
        term = self.derive()
        return len([term.fate_of(each) for each in importer.downloads[0].entries])

    def results(self, assignment):
        term, results = self.derive(), []
        for student, standing in term.standings(assignment).items():
            found = term.counts.get((assignment, standing.team or student))
            if found and not standing.has_members:
                points = self.points[found.counted[0].file.digest] if found.counted[0].notebook else None
                days = found.time and days_late(found.time, self.rules.due[assignment], self.rules.zone)
                asks = any(note.kind == "doubt" for note in found.notes)
                status = "unreadable" if points is None else "review" if asks else "graded"
                penalty = (points or 0) * (days or 0) / 10
                result = Result(student, "", assignment, status, MOST, points, penalty, tuple(found.notes))
                results.append(replace(result, origin=found.origin))
        return results

    def export(self, lms, path, assignment):
        sheet = read_sheet(path, lms)
        if lms == "moodle":
            worksheet_assignment(self.facts, sheet, assignment, ())
        add_sheet(self.facts, sheet, assignment, {})
        students = students_of(sheet, assignment, self.derive().people)
        return fill_sheet(sheet, grade_column(sheet, assignment, DUE), self.results(assignment), students)


class Running:
    """The whole pipeline, on a class folder."""

    def __init__(self, root, runner):
        self.course, self.runner = open_course(root), runner

    def grade(self, download, sheet):
        summary = run_pipeline(self.course, Request((download,), roster=sheet), self.runner, lambda *_: None)
        total, *parts = map(int, re.findall(r"\d+", summary.taken[0].partition(": ")[2]))
        assert total == sum(parts)
        return total

    def results(self, assignment):
        return [each for each in load_results(self.course, assignment) if each.status != "missing"]

    def export(self, lms, path, assignment):
        return export_sheet(
            self.course, lms, path, assignment, self.course.root / "out.csv", not_uploaded=True
        ).columns[0]


def grades(model, grader, assignment, given):
    """Each person's grade as the LMS would get it, and whether the instructor is asked about it."""
    sheet = [each for each in model.downloads if each in given and each[0] == assignment][-1][3]
    if not sheet:
        by_login = {each.origin.lms_id: each for each in grader.results(assignment)}
        found = {person: by_login.get(person.login) for person in model.people}
        return {
            p: (r and r.score and round(r.score, 2), bool(r) and r.status == "review")
            for p, r in found.items()
        }
    export = grader.export(model.lms, sheet, assignment)
    content = read_sheet(sheet).table.filled(export.cells)
    rows = list(csv.reader(io.StringIO(content.decode())))[-len(model.people) :]
    asked = {p.row.number for p, r in zip(export.grades, export.filled, strict=True) if r.status == "review"}
    left_out = {each.origin.name for each in export.unmatched if each.status == "review"}
    first = 3 if model.lms == "canvas" else 2
    return {
        person: (
            float(cell) if (cell := row[export.column.index]) else None,
            at in asked or person.name in left_out,
        )
        for at, (person, row) in enumerate(zip(model.people, rows, strict=True), first)
    }


def check(model, grader, given, tally):
    found = {}
    for assignment in DUE:
        if any(model.grade(person, assignment, given) is not None for person in model.people):
            found[assignment] = grades(model, grader, assignment, given)
            for person, (grade, is_asked) in found[assignment].items():
                right = model.grade(person, assignment, given)
                story = f"{model.kind}: {person} has {grade} in {assignment}, not {right}"
                if right is None and model.sent_last_weeks(person, assignment):
                    continue  # it is all that they handed in for it, so it may count
                assert grade == right or is_asked, story
                tally["asked" if is_asked else "right"] += 1
            flagged = [each for each in grader.results(assignment) if each.status != "graded"]
            assert not (model.clean and [each for each in flagged if each.status != "repaired"]), flagged
    return found


def play(seed, root, folder, new_grader):
    """One term. Returns how many grades were right, and how many were asked about."""
    chance, tally = random.Random(seed), Counter()
    model = Model(root, chance, KINDS[seed % len(KINDS)], clean=seed // len(KINDS) % 3 == 0)
    grader, given = new_grader(), []

    def give(to, download):
        files = to.grade(download[2], download[3] if model.with_sheets else None)
        assert files == len(ZipFile(download[2]).namelist())

    for assignment in DUE:
        for person in model.people[:2] + chance.sample(model.people, 3):
            model.hand_in(person, assignment)
        model.uploads = [
            replace(u, damaged=False) if u.assignment == assignment else u for u in model.uploads
        ]
        for _ in range(chance.randint(1, 3)):
            for person in chance.sample(model.people, chance.randint(0, 3)):
                model.hand_in(person, assignment)
            model.download(assignment, folder)
            for download in chance.sample(model.downloads, chance.randint(0, 1)):
                give(grader, download)
                given.append(download)
    for download in chance.sample(model.downloads, len(model.downloads)):
        give(grader, download)
        given.append(download)
        if model.with_sheets and chance.random() < 0.3:
            check(model, grader, given, tally)
    found = check(model, grader, given, tally)
    if model.clean:
        ids = {result.student_id for name in DUE for result in grader.results(name)}
        teams = {model.owner(each.by) for each in model.uploads}
        assert len(ids) == sum(model.owner(each) in teams for each in model.people), ids
    again = new_grader()
    for download in chance.sample(model.downloads, len(model.downloads)):
        give(again, download)
    assert check(model, again, given, Counter()) == found, "another order gave other grades"
    return tally
